/** An integer expression with a constant added. */
export const plus = (text, amount) =>
  amount === 0
    ? text
    : /^-?\d+$/.test(text)
      ? String(Number(text) + amount)
      : `${text}${amount < 0 ? "-" : "+"}${Math.abs(amount)}`;
