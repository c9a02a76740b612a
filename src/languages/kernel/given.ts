import type { Form } from "./forms.js";

/** An expression of the source's language, to be evaluated just before the region. */
export interface Given {
  /** The same for expressions that are the same. */
  readonly key: string;
  readonly description: string;
  readonly spell: (form: (form: Form) => string) => string;
  /** Those that `spell` is given. */
  readonly forms?: readonly Form[];
  /** Keys of the memory that it loads, outer pointers first. Each load must be one that the source makes. */
  readonly loads?: readonly string[];
}
