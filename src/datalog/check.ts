/** Checks one rule or goal: its names, its arities, that its variables are bound, and its types. */
import { UserError, type Source } from "../source.js";
import { didYouMean } from "./nearest.js";
import { orderBody } from "./order.js";
import { spelling, type Conjunction, type Declaration, type Functor, type Scope } from "./program.js";
import type { Atom, Call, Column, Literal, SimpleLiteral, Term } from "./syntax.js";
import { BUILTINS } from "./values.js";

/** The type of a string constant and of `cat`: it suits `symbol` and every entity type. */
const STRING = "string";

type Types = Map<string, string>;

export class Checker {
  constructor(
    private readonly scope: Scope,
    private readonly source: Source,
  ) {}

  /** `head` is absent for a goal. */
  body(body: readonly Literal[], head?: Atom): Conjunction[] {
    const context = { source: this.source, resolve: (literal: SimpleLiteral) => this.resolve(literal) };
    const alternatives = orderBody(body, head?.terms ?? [], context);
    for (const conjunction of alternatives) {
      const types = this.infer(conjunction, new Map());
      if (head) this.expectColumns(head.terms, this.relation(head).columns, head.relation, types);
    }
    return alternatives;
  }

  relation({ relation, terms, at }: Atom): Declaration {
    const { relations, functors } = this.scope;
    const declaration = relations.get(spelling(relation));
    if (!declaration) {
      const hint = functors.has(relation) ? `; did you mean '@${relation}'?` : didYouMean(relation, relations.keys());
      throw this.error(`unknown relation '${relation}'${hint}`, at);
    }
    this.expectCount(terms, declaration.columns, relation, "has", "column", at);
    return declaration;
  }

  private functor({ functor, terms, results, at }: Call): Functor {
    const declaration = this.scope.functors.get(spelling(functor));
    if (!declaration)
      throw this.error(`unknown functor '${functor}'${didYouMean(functor, this.scope.functors.keys())}`, at);
    this.expectCount(terms, declaration.parameters, `@${functor}`, "takes", "argument", at);
    this.expectCount(results, declaration.results, `@${functor}`, "gives", "result", at);
    return declaration;
  }

  private resolve(literal: SimpleLiteral): SimpleLiteral {
    if (literal.kind === "atom") {
      const { name } = this.relation(literal);
      return name === literal.relation ? literal : { ...literal, relation: name };
    }
    return literal.kind === "call" ? { ...literal, functor: this.functor(literal).name } : literal;
  }

  private expectCount(
    terms: readonly Term[],
    columns: readonly Column[],
    name: string,
    verb: string,
    noun: string,
    at: number,
  ): void {
    if (terms.length === columns.length) return;
    const count = `${columns.length} ${noun}${columns.length === 1 ? "" : "s"}`;
    const signature = columns.map((column) => `${column.name}: ${column.type}`).join(", ");
    throw this.error(`'${name}' ${verb} ${count} (${signature}), not ${terms.length}`, at);
  }

  private infer(conjunction: Conjunction, types: Types): Types {
    for (const condition of conjunction) {
      switch (condition.kind) {
        case "atom":
          this.expectColumns(condition.terms, this.relation(condition).columns, condition.relation, types);
          break;
        case "call": {
          const { parameters, results } = this.functor(condition);
          this.expectColumns(condition.terms, parameters, `@${condition.functor}`, types);
          this.expectColumns(condition.results, results, `@${condition.functor}`, types);
          break;
        }
        case "comparison":
          this.expect(condition.right, this.typeOf(condition.left, types), "the other side is", types);
          this.expect(condition.left, this.typeOf(condition.right, types), "the other side is", types);
          break;
        case "range":
          for (const term of [condition.low, condition.high, condition.result]) {
            this.expect(term, "number", "'range' needs", types);
          }
          break;
        case "aggregate":
          for (const alternative of condition.alternatives) {
            const { operator, value, result } = condition;
            const inner = this.infer(alternative, new Map(types));
            const type = value && (operator === "min" || operator === "max") ? this.typeOf(value, inner) : "number";
            if (value) this.expect(value, type, `'${operator}' needs`, inner);
            this.expect(result, type, `'${operator}' gives`, types);
          }
      }
    }
    return types;
  }

  private expectColumns(terms: readonly Term[], columns: readonly Column[], owner: string, types: Types): void {
    for (let index = 0; index < terms.length; index++) {
      const { name, type } = columns[index];
      const clash = this.narrow(terms[index], type, types);
      if (clash) throw this.clash(terms[index], clash, `column '${name}' of '${spelling(owner)}' is`, type);
    }
  }

  private expect(term: Term, type: string, demand: string, types: Types): void {
    const clash = this.narrow(term, type, types);
    if (clash) throw this.clash(term, clash, demand, type);
  }

  /** Records that the term has this type. If it cannot, gives the type that it has. */
  private narrow(term: Term, type: string, types: Types): string | undefined {
    const known = this.typeOf(term, types);
    if (known === type || type === "any" || (type === STRING && known !== "number" && known !== "any"))
      return undefined;
    if (known !== "any" && (known !== STRING || type === "number")) return known;
    if (term.kind === "variable") types.set(term.name, type);
    return undefined;
  }

  private typeOf(term: Term, types: Types): string {
    if (term.kind === "constant") return typeof term.value === "string" ? STRING : "number";
    if (term.kind !== "operation") return types.get(term.name) ?? "any";
    const { operator, operands, at } = term;
    if (!Object.hasOwn(BUILTINS, operator)) {
      const functions = Object.keys(BUILTINS).filter((name) => /^[ac-z]/.test(name));
      const hint = this.scope.functors.has(operator)
        ? `; did you mean '@${operator}'?`
        : didYouMean(operator, functions);
      throw this.error(`unknown function '${operator}'${hint}`, at);
    }
    const [least, most] = BUILTINS[operator].arity;
    if (operands.length < least || operands.length > most) {
      const count = most > least ? `${least} or more arguments` : `${least} argument`;
      throw this.error(`'${operator}' takes ${count}, not ${operands.length}`, at);
    }
    const ordering = operator === "min" || operator === "max";
    const type = operator === "cat" ? "any" : ordering ? this.typeOf(operands[0], types) : "number";
    for (const operand of operands.slice(ordering ? 1 : 0)) this.expect(operand, type, `'${operator}' needs`, types);
    return operator === "cat" ? STRING : type;
  }

  private clash(term: Term, known: string, demand: string, wanted: string): UserError {
    const subject = term.kind === "variable" ? `'${term.name}'` : "this";
    return this.error(`type clash: ${subject} is of type ${known}, but ${demand} ${wanted}`, term.at);
  }

  private error(message: string, offset: number): UserError {
    return new UserError(message, { source: this.source, offset });
  }
}
