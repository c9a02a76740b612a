/** The commands and their flags. */
import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { LANGUAGES } from "../jobs.js";
import { PASSES, type PassCall } from "../passes/pipeline.js";
import { UserError } from "../source.js";
import { separatePasses } from "./arguments.js";
import type { Optimizer } from "./compile/launcher.js";
import { report, writeOutput } from "./files.js";
import { hostTarget } from "./host.js";
import { transform } from "./transform.js";
import { tuneOptimizer } from "./v8.js";

function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function withRules(command: Command): Command {
  return command
    .option("--rules <FILE.dl>", "add your own rules; may be repeated", repeated)
    .option("--rules-dir <DIR>", "use another rule base")
    .option("--target <host|FILE.dl>", "estimate costs for this machine, or for the one that a file describes")
    .option("--set <NAME=VALUE>", "set a parameter of the rules; may be repeated", repeated);
}

function withPasses(command: Command): Command {
  return withRules(command)
    .option("--pass-pipeline <PIPELINE>", "run passes as in 'builtin.module(func.func(pass{a=1}))'")
    .option("--schedule <SCRIPT>", "make the edits of this script; passes decide for the other nests");
}

function withInput(command: Command): Command {
  return withPasses(command)
    .addOption(
      new Option("-x, --language <LANGUAGE>", "the input's, where its extension does not say").choices(LANGUAGES),
    )
    .option("-I, --include-directory <DIR>", "look for included files here; may be repeated", repeated)
    .option("-D, --define <NAME=VALUE>", "define a macro; may be repeated", repeated)
    .option("--import <NEW.scop>", "give the regions the schedules of this file of OpenScop, before any pass")
    .option("--split-input-file", "treat each part between '// -----' lines as a file");
}

function passHelp(): string {
  const listed = new Set<string>();
  const lines = [...PASSES].flatMap(([name, { summary, options }]) => [
    `  -${name.padEnd(27)} ${summary}`,
    ...Object.entries(options)
      .filter(([option]) => !listed.has(option) && listed.add(option))
      .map(([option, { meaning, most }]) => `      ${(most ? `${option}=N` : option).padEnd(24)} ${meaning}`),
  ]);
  return `\nPasses run in the order given, with options as in -pass='a=1 b=0'. Flags take one dash or two.\n${lines.join("\n")}`;
}

function programOf(passes: () => readonly PassCall[]): Command {
  const program = new Command("loopwright")
    .description("Optimize the loop nests of a file of MLIR, C, Fortran or OpenScop.")
    .version(manifest.version)
    .enablePositionalOptions()
    .configureOutput({ outputError: (message, write) => write(`loopwright: ${message}`) })
    .addHelpText("after", passHelp);
  withInput(program)
    .usage("[PASS FLAGS] [options] [FILE]")
    .argument("[FILE]", "the input; standard input if absent or '-'")
    .option("-o, --output <OUT>", "write here, and not to standard output")
    .addOption(
      new Option("--emit <LANGUAGE>", "write the result in this language, and not the input's").choices(LANGUAGES),
    )
    .option("--preserve-source", "write only the changed nests again; keep names, comments and layout")
    .option("--remarks", "say what became of each nest, on standard error")
    .option("--rank", "with --remarks, put the nests with the most estimated time first")
    .action((file: string | undefined, flags: object) => transform(file, passes(), flags));
  withInput(program.command("explain").description("say why each nest gets its loop order"))
    .argument("[FILE]", "the input; standard input if absent or '-'")
    .option("--at <LINE>", "only the nest that holds this line")
    .option("--why-not <EDIT>", "judge an order, as in j,i,k, or a line of a script, as in 'tile i 32'")
    .addOption(new Option("--rank", "put the nests with the most estimated time first").conflicts(["at", "whyNot"]))
    .option("--json", "print JSON")
    .addOption(new Option("--html <OUT>", "write one page with charts, pictures and proofs").conflicts("json"))
    .action(async (file: string | undefined, flags: object) =>
      (await import("./explain.js")).explainFile(file, passes(), flags),
    );
  withInput(program.command("schedule").description("print the edits that the passes make, as a script"))
    .argument("[FILE]", "the input; standard input if absent or '-'")
    .option("-o, --output <OUT>", "write here, and not to standard output")
    .action(async (file: string | undefined, flags: object) =>
      (await import("./schedule.js")).scheduleFile(file, passes(), flags),
    );
  withInput(program.command("query").description("ask the rules about each nest"))
    .argument("<FILE>", "the input; standard input if '-'")
    .argument("<GOAL>", "the body of a rule, as in 'innermost(L), stride(A, L, Bytes)'")
    .option("--at <LINE>", "only the nest that holds this line")
    .option("--proof", "show how each answer is derived")
    .option("--json", "print JSON")
    .action(async (file: string, goal: string, flags: object) =>
      (await import("./query.js")).queryFile(file, goal, passes(), flags),
    );
  withInput(program.command("measure").description("compile the source and the result, and compare outputs and times"))
    .argument("[FILE]", "the input; standard input if absent or '-'")
    .option("--function <NAME>", "only this function")
    .option("--size <[NAME=]VALUE>", "give an argument, as in n=500 or A=100x200, or all sizes at once", repeated)
    .option("--all-orders", "time each legal loop order, beside the model's ranking")
    .option("--at <LINE>", "with --all-orders, only the nest that holds this line")
    .option("--runs <N>", "how often each version is timed", "5")
    .option("--time-limit <SECONDS>", "for each version", "30")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      "\nCC names the C compiler, and CFLAGS replaces -O3 -march=native. For Fortran, FC and FFLAGS do.",
    )
    .action(async (file: string | undefined, flags: { runs: string; timeLimit: string }) =>
      (await import("./measure.js")).measureFile(file, passes(), flags),
    );
  withInput(
    program.command("tune").description("time other schedules than the model's, and write the fastest as a script"),
  )
    .argument("[FILE]", "the input; standard input if absent or '-'")
    .option("-o, --output <SCRIPT>", "write here, and not to standard output")
    .option("--function <NAME>", "only this function")
    .option("--size <[NAME=]VALUE>", "give an argument, as in n=500 or A=100x200, or all sizes at once", repeated)
    .option("--time-limit <SECONDS>", "for the whole search", "60")
    .addHelpText("after", "\nIt compiles as measure does. Ctrl-C writes the best so far.")
    .action(async (file: string | undefined, flags: { timeLimit: string }) =>
      (await import("./tune/tune.js")).tuneFile(file, passes(), flags),
    );
  withPasses(program.command("compile").description("run a compiler, with the loops of its sources optimized"))
    .usage("[PASS FLAGS] [options] COMPILER ARGUMENTS...")
    .argument("<COMMAND...>", "the compiler, and its arguments")
    .option("--remarks", "say what became of each nest, on standard error")
    .addHelpText("after", `\nAs in: make CC="loopwright compile gcc". The default pass is -affine-loop-optimize.`)
    .action(async (command: string[], flags: object) => {
      const threads = passes().some(({ numbers }) => numbers.threads > 1) ? ["-fopenmp"] : [];
      const { compile } = await import("./compile/launcher.js");
      const optimize: Optimizer = async (input, parsed) =>
        (await import("./compile/replacement.js")).replacementFor(input, parsed, { ...flags, passes: passes() });
      await compile([...command, ...threads], optimize, "remarks" in flags);
    });
  withRules(program.command("rules"))
    .description("List the relations, weights and parameters that your rules can use.")
    .argument("[NAME]", "show only this relation with its rules, this term or this parameter")
    .option("--export <DIR>", "copy the built-in rules here, to edit them for --rules-dir")
    .option("--upgrade <DIR>", "bring exported rules up to date, with your edits and a backup")
    .option("--force", "let --export replace files that you have edited")
    .action(async (relation: string | undefined, flags: object) => (await import("./rules.js")).rules(relation, flags));
  program
    .command("host")
    .description("print this machine's facts, as a file for --target")
    .action(() => writeOutput(hostTarget().text));
  return program;
}

async function runCommand(args: readonly string[]): Promise<void> {
  try {
    const program = programOf(() => separated.passes);
    const separated = separatePasses(args, program);
    await program.parseAsync(separated.rest, { from: "user" });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    report([error.diagnostic]);
    process.exitCode = 1;
  }
}

export function main(args: readonly string[]): Promise<void> {
  // A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") report([new UserError(`cannot write the output: ${error.message}`).diagnostic]);
    process.exit(error.code === "EPIPE" ? undefined : 1);
  });

  // With no reader for messages, the work still goes on.
  process.stderr.on("error", () => undefined);

  // This returns when the command first waits for its input.
  const running = runCommand(args);
  tuneOptimizer();
  return running;
}
