/** What keeps loops from being a region. They are then left as they are, and the reason is reported. */
export class Unfit extends Error {
  constructor(
    reason: string,
    /** What the user could do about it. */
    readonly advice?: string,
    /** Where in the source. Whoever catches it first, and knows, fills it in. */
    public offset?: number,
  ) {
    super(reason);
  }
}

export function unfit(reason: string, advice?: string, offset?: number): never {
  throw new Unfit(reason, advice, offset);
}

export function orUnfit<T>(attempt: () => T): T | Unfit {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Unfit) return error;
    if (error instanceof RangeError) return new Unfit("it is nested too deeply");
    throw error;
  }
}
