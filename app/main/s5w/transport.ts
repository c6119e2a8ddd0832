export interface StreamedBody {
  length: number;
  /** A piece's memory may be reused once two more pieces have been asked for. */
  pieces: AsyncIterable<Uint8Array>;
}

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the server's base address, with the query. */
  path: string;
  headers?: Record<string, string>;
  body?: Uint8Array | StreamedBody;
  signal?: AbortSignal;
  /** How long the answer may take once the body has left. */
  answerTimeoutMs?: number;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

/** Adds the token and never follows a redirect. Rejects with `TransportError`, the signal's reason or the body's own error. */
export interface Transport {
  readonly host: string;
  /** The quickest recent answer to a light request. */
  readonly roundTripMs: number | undefined;
  send(request: HttpRequest): Promise<HttpResponse>;
  /** Like `send`, but the body of a 200 comes as `content`. */
  receive(request: HttpRequest): Promise<HttpResponse & { content?: AsyncIterable<Uint8Array> }>;
  close(): Promise<void>;
}
