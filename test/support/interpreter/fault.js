/** The program did something undefined, such as an access out of bounds. Other errors are the interpreter's limits. */
export class Fault extends Error {
  name = "Fault";
}
