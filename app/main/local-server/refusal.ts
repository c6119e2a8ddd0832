/** An error that is answered in S5W's format. */
export class Refusal extends Error {
  readonly statusCode: number;
  readonly errors: Record<string, string[]> | undefined;

  constructor(statusCode: number, message: string, errors?: Record<string, string[]>) {
    super(message);
    this.statusCode = statusCode;
    this.errors = errors;
  }
}

export function refuse(status: number, message: string): never {
  throw new Refusal(status, message);
}
