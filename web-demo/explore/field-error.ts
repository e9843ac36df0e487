/** A fault that is shown at one field. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

export function refuse(field: string, problem: string): never {
  throw new FieldError(field, `${field} ${problem}`);
}
