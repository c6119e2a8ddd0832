import { unwrap, type ProblemError, type Result } from '../../shared/problem.ts';
import { problemOf } from '../pipeline/classify.ts';

type Methods<Side> = Record<keyof Side, (...parameters: never[]) => unknown>;
type Request = { id?: number; method: string; parameters: unknown[] };
type Answer = { id: number; result: Result<unknown> };

interface Port {
  postMessage(message: Request | Answer): void;
  on(event: 'message', listener: (message: Request | Answer) => void): unknown;
}

export async function resultOf<Value>(work: () => Value | Promise<Value>): Promise<Result<Value>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, problem: problemOf(error) };
  }
}

/** Typed calls to the other thread. Whatever is thrown there arrives as a `ProblemError`. */
export class Peer<Other extends Methods<Other>> {
  readonly #port: Port;
  readonly #waiting = new Map<number, (result: Result<unknown>) => void>();
  #lastId = 0;
  #ended: ProblemError | undefined;

  constructor(port: Port, handlers: object) {
    this.#port = port;
    port.on('message', (message) => {
      if ('method' in message) return void this.#serve(handlers, message);
      this.#waiting.get(message.id)?.(message.result);
      this.#waiting.delete(message.id);
    });
  }

  async call<Method extends keyof Other & string>(
    method: Method,
    ...parameters: Parameters<Other[Method]>
  ): Promise<Awaited<ReturnType<Other[Method]>>> {
    if (this.#ended) throw this.#ended;
    const id = ++this.#lastId;
    const result = await new Promise<Result<unknown>>((resolve) => {
      this.#port.postMessage({ id, method, parameters });
      this.#waiting.set(id, resolve);
    });
    return unwrap(result) as Awaited<ReturnType<Other[Method]>>;
  }

  /** A call whose outcome nobody waits for. */
  tell<Method extends keyof Other & string>(method: Method, ...parameters: Parameters<Other[Method]>): void {
    if (!this.#ended) this.#port.postMessage({ method, parameters });
  }

  /** The other thread is gone: open and later calls fail with `cause`. */
  end(cause: ProblemError): void {
    this.#ended = cause;
    for (const resolve of this.#waiting.values()) resolve({ ok: false, problem: cause.problem });
    this.#waiting.clear();
  }

  async #serve(handlers: object, { id, method, parameters }: Request): Promise<void> {
    const handler = (handlers as Record<string, (...parameters: unknown[]) => unknown>)[method]!;
    const result = await resultOf(() => handler(...parameters));
    if (id !== undefined) this.#port.postMessage({ id, result });
  }
}
