export class S5wError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
  }
}

export type TransportFailure = 'network' | 'stalled' | 'certificate' | 'proxy' | 'not-s5w';

/** No answer came from S5W. */
export class TransportError extends S5wError {
  readonly failure: TransportFailure;
  readonly host: string;
  /** False when the request provably did not reach the server whole, and so changed nothing. */
  readonly mayHaveArrived: boolean;

  constructor(
    message: string,
    facts: { failure: TransportFailure; host: string; mayHaveArrived: boolean; cause?: unknown },
  ) {
    super(message, { cause: facts.cause });
    this.failure = facts.failure;
    this.host = facts.host;
    this.mayHaveArrived = facts.mayHaveArrived;
  }
}

export interface Refusal {
  host: string;
  status: number;
  message: string;
  /** False when the answer is not in S5W's format, and so came from a proxy. */
  fromS5w: boolean;
  fieldErrors?: Record<string, string[]>;
  retryAfter?: string;
}

/** The server, or a proxy in front of it, answered with an error. */
export class ApiError extends S5wError {
  readonly host: string;
  readonly status: number;
  readonly fromS5w: boolean;
  readonly fieldErrors: Record<string, string[]>;
  /** The `Retry-After` header: seconds or a date. */
  readonly retryAfter: string | undefined;

  constructor({ host, status, message, fromS5w, fieldErrors = {}, retryAfter }: Refusal) {
    const fields = Object.entries(fieldErrors).map(([field, texts]) => `${field}: ${texts.join(' ')}`);
    super(fields.length > 0 ? `${message} (${fields.join('; ')})` : message);
    this.host = host;
    this.status = status;
    this.fromS5w = fromS5w;
    this.fieldErrors = fieldErrors;
    this.retryAfter = retryAfter;
  }
}

export class UnauthorizedError extends ApiError {}
export class ForbiddenError extends ApiError {}
export class NotFoundError extends ApiError {}
export class ConflictError extends ApiError {}
export class PayloadTooLargeError extends ApiError {}
export class ValidationError extends ApiError {}
export class ServerError extends ApiError {}

const ERROR_OF_STATUS: Record<number, typeof ApiError> = {
  401: UnauthorizedError,
  403: ForbiddenError,
  404: NotFoundError,
  409: ConflictError,
  413: PayloadTooLargeError,
  422: ValidationError,
};

export function refusalError(refusal: Refusal): ApiError {
  return new (ERROR_OF_STATUS[refusal.status] ?? (refusal.status >= 500 ? ServerError : ApiError))(refusal);
}

/** The file is no longer the one that the upload began with. */
export class FileChangedError extends S5wError {}

/** A stream was shorter or longer than its declared size. */
export class StreamSizeError extends S5wError {
  readonly declared: number;
  readonly received: number;

  constructor(declared: number, received: number) {
    super(
      received < declared
        ? `the stream ended at ${received} bytes, shorter than the declared ${declared}`
        : `the stream is longer than the declared ${declared} bytes`,
    );
    this.declared = declared;
    this.received = received;
  }
}

/** The attempts ran out. The session is still open, so `resume` can go on with it. */
export class UploadInterruptedError extends S5wError {
  readonly uploadId: string;
  readonly offset: number;
  readonly size: number;

  constructor(session: { id: string; offset: number; size: number }, cause: Error) {
    super(`upload ${session.id} interrupted at ${session.offset} of ${session.size}: ${cause.message}`, {
      cause,
    });
    this.uploadId = session.id;
    this.offset = session.offset;
    this.size = session.size;
  }
}

/** The answer to `complete` was lost and the session is gone: the file was probably made, but that is not known. */
export class UploadUnconfirmedError extends S5wError {
  readonly uploadId: string;
  readonly fileName: string;

  constructor(session: { id: string; name: string }, cause: Error) {
    super(`upload ${session.id} of "${session.name}" is unconfirmed; check the folder: ${cause.message}`, {
      cause,
    });
    this.uploadId = session.id;
    this.fileName = session.name;
  }
}

/** S5W itself says that it has no such thing. A proxy's 404 proves nothing. */
export function isGone(error: unknown): boolean {
  return error instanceof NotFoundError && error.fromS5w;
}
