/** A program that uses each function, option and field of the library. Its annotations hold the types. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExecutionContext } from "ava";
import { optimize, type Diagnostic, type NestDecision, type Options, type Result } from "loopwright";

interface File {
  readonly name: string;
  readonly text: string;
}

type Names = readonly string[];

/** A field that goes, becomes optional or gains a value makes the client's own types fail to fit. */
interface Decision {
  readonly pass: string;
  readonly function: string;
  readonly line: number;
  readonly status: "changed" | "kept" | "skipped";
  readonly reason: string;
  readonly loops: Names;
  readonly order: Names;
  readonly parts: readonly { readonly loops: Names; readonly order: Names }[] | undefined;
  readonly variant: { readonly steps: Names; readonly source: readonly Names[] } | undefined;
  readonly steps: readonly { readonly step: string; readonly taken: boolean; readonly reason: string }[] | undefined;
}

interface Message {
  readonly severity: "error" | "warning" | "note" | "remark";
  readonly message: string;
  readonly location: { file: string; line: number; column: number; sourceLine: string } | undefined;
}

function decisionsOf(result: Result): Decision[] {
  return result.decisions.map((each: NestDecision) => ({
    ...each,
    parts: each.parts,
    variant: each.variant,
    steps: each.steps,
  }));
}

function messagesOf(result: Result): Message[] {
  return result.diagnostics.map((each: Diagnostic) => ({ ...each, location: each.location }));
}

const textOf = (result: Result): string => result.output ?? "";

export function usesOf(file: (name: string) => File): Record<string, (t: ExecutionContext) => void> {
  return {
    "optimize() needs no options, and interchanges by default"(t) {
      const result: Result = optimize(file("wavefront.mlir").text);
      const [decision] = decisionsOf(result);
      t.like(decision, { pass: "affine-loop-interchange", function: "wavefront", line: 3, status: "kept" });
      t.like(decision, { loops: ["j", "i"], order: ["j", "i"] });
      t.regex(decision.reason, /\w/);
      t.regex(textOf(result), /affine\.for/);
      t.deepEqual(messagesOf(result), []);
    },

    "rules, a target and parameters reach the decision, and preserveSource keeps the text"(t) {
      const text = `.decl is_set()
        is_set() :- parameter("line_bytes", 128), parameter("cores", 3), parameter("l1_bytes", 4096).
        violation("is inside", L) :- loop_name(L, "row"), innermost(L).
        refusal("lacks a setting", L) :- loop(L, _, _), !is_set().`;
      const options: Options = {
        rules: [{ name: "mine.dl", text }] as const,
        target: file("laptop.dl"),
        parameters: { cores: 3, l1_bytes: 4096n },
        preserveSource: true,
      };
      const result = optimize(file("column-sums.mlir").text, options);
      const [{ status, parts }] = decisionsOf(result);
      t.is(status, "changed");
      t.like(parts, [
        { loops: ["column"], order: ["column"] },
        { loops: ["column", "row"], order: ["row", "column"] },
      ]);
      t.regex(textOf(result), /^\/\/ Sums each column[^]*for %row[^]*for %column/);
    },

    "passes take options, and a decision has its steps and variant"(t) {
      const result = optimize(file("wavefront.mlir").text, { passes: "affine-loop-interchange{skew=force}" });
      const [{ variant, steps }] = decisionsOf(result);
      t.like(variant, { steps: ["skew"], source: [["j", "i"]] });
      const skew = steps?.find(({ step }) => step === "skew");
      t.is(skew?.taken, true);
      t.regex(skew?.reason ?? "", /\w/);
    },

    "an error has its place in fileName and leaves no output, and splitInputFile goes on after it"(t) {
      const text = `  }\n// -----\n${file("wavefront.mlir").text}`;
      const result = optimize(text, { fileName: "in.mlir", splitInputFile: true });
      const [error] = messagesOf(result);
      t.like(error, { severity: "error", location: { file: "in.mlir", line: 1, column: 3, sourceLine: "  }" } });
      t.regex(error.message, /\w/);
      t.is(result.output, undefined);
      t.is(decisionsOf(result).length, 1);
    },

    "a rulesDir with no rules gives a diagnostic"(t) {
      const rulesDir = mkdtempSync(join(tmpdir(), "loopwright-"));
      t.teardown(() => rmSync(rulesDir, { recursive: true }));
      const [error] = messagesOf(optimize(file("wavefront.mlir").text, { rulesDir }));
      t.is(error.severity, "error");
      t.true(error.message.includes(rulesDir));
    },

    "a misspelt option throws a TypeError"(t) {
      t.throws(() => optimize("", { pases: "" } as Options), { instanceOf: TypeError });
    },
  };
}
