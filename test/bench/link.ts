import type { Socket } from 'node:net';

/** What one connection may have unacknowledged, in each direction. */
export const WINDOW_BYTES = 2 * 1024 * 1024;
const PACKET_BYTES = 1500;
const LARGEST_TURN_BYTES = 64 * 1024;
const TURN_MS = 1;
/** Enough read ahead that a late timer does not starve the link. */
const READ_AHEAD_MS = 20;

export interface LinkModel {
  roundTripMs: number;
  bitsPerSecond: number;
  /** Each time that this much more has gone towards the server, the connection that carried it is reset. */
  resetEveryBytes?: number;
}

/** One direction of one connection. `null` stands for the end of its bytes. */
interface Flow {
  source: Socket;
  target: Socket;
  waiting: (Buffer | null)[];
  waitingBytes: number;
  unacknowledged: number;
  hasTurn: boolean;
}

/**
 * One direction of the modelled link. Connections take turns at its rate, and their bytes arrive half a round
 * trip later. It keeps its own clock, so a timer that fires late delays bytes but loses none of the rate.
 */
export class Link {
  carriedBytes = 0;
  resets = 0;
  readonly #oneWayMs: number;
  readonly #bytesPerMs: number;
  readonly #turnBytes: number;
  readonly #resetEveryBytes: number;
  readonly #turns: Flow[] = [];
  readonly #travelling: { at: number; flow: Flow; piece: Buffer | null }[] = [];
  readonly #acknowledgements: { at: number; flow: Flow; bytes: number }[] = [];
  #freeAt = 0;
  #isScheduled = false;

  constructor({ roundTripMs, bitsPerSecond, resetEveryBytes = Infinity }: LinkModel) {
    this.#oneWayMs = roundTripMs / 2;
    this.#bytesPerMs = bitsPerSecond / 8000;
    this.#turnBytes = Math.min(
      LARGEST_TURN_BYTES,
      Math.max(PACKET_BYTES, Math.ceil(this.#bytesPerMs * TURN_MS)),
    );
    this.#resetEveryBytes = resetEveryBytes;
  }

  carry(source: Socket, target: Socket): void {
    const flow: Flow = { source, target, waiting: [], waitingBytes: 0, unacknowledged: 0, hasTurn: false };
    const accept = (piece: Buffer | null): void => {
      this.#catchUp(performance.now());
      flow.waiting.push(piece);
      flow.waitingBytes += piece?.length ?? 0;
      if (this.#hasReadEnough(flow)) source.pause();
      this.#offerTurn(flow);
      this.#schedule();
    };
    source.on('data', accept).resume();
    if (source.readableEnded) accept(null);
    else source.on('end', () => accept(null));
  }

  #hasReadEnough(flow: Flow): boolean {
    return flow.waitingBytes >= this.#bytesPerMs * READ_AHEAD_MS;
  }

  #offerTurn(flow: Flow): void {
    if (flow.hasTurn || flow.waiting.length === 0 || flow.unacknowledged >= WINDOW_BYTES) return;
    flow.hasTurn = true;
    this.#turns.push(flow);
  }

  #catchUp(now: number): void {
    while (this.#acknowledgements[0] && this.#acknowledgements[0].at <= now) {
      const { at, flow, bytes } = this.#acknowledgements.shift()!;
      this.#sendUntil(at);
      flow.unacknowledged -= bytes;
      this.#offerTurn(flow);
    }
    this.#sendUntil(now);
  }

  #sendUntil(time: number): void {
    while (this.#freeAt <= time && this.#turns.length > 0) {
      const flow = this.#turns.shift()!;
      flow.hasTurn = false;
      if (flow.target.destroyed) continue;
      const piece = this.#take(flow);
      this.#freeAt += (piece?.length ?? 0) / this.#bytesPerMs;
      this.#travelling.push({ at: this.#freeAt + this.#oneWayMs, flow, piece });
      this.#offerTurn(flow);
    }
    // An idle link saves nothing up.
    this.#freeAt = Math.max(this.#freeAt, time);
  }

  #take(flow: Flow): Buffer | null {
    const next = flow.waiting.shift();
    if (!next) return null;
    const piece = next.subarray(0, Math.min(this.#turnBytes, WINDOW_BYTES - flow.unacknowledged));
    if (piece.length < next.length) flow.waiting.unshift(next.subarray(piece.length));
    flow.waitingBytes -= piece.length;
    flow.unacknowledged += piece.length;
    if (!this.#hasReadEnough(flow)) flow.source.resume();
    return piece;
  }

  #deliver(now: number): void {
    const corked = new Set<Socket>();
    while (this.#travelling[0] && this.#travelling[0].at <= now) {
      const { at, flow, piece } = this.#travelling.shift()!;
      const { source, target } = flow;
      if (target.destroyed) continue;
      if (!piece) {
        target.end();
        continue;
      }
      this.carriedBytes += piece.length;
      if (this.carriedBytes >= (this.resets + 1) * this.#resetEveryBytes) {
        this.resets++;
        cut(source, target);
        continue;
      }
      if (!corked.has(target)) target.cork();
      corked.add(target);
      // A receiver that stops reading stops these, and so closes the window.
      target.write(piece, () => {
        this.#acknowledgements.push({ at: at + this.#oneWayMs, flow, bytes: piece.length });
        this.#schedule();
      });
    }
    for (const target of corked) target.uncork();
  }

  #schedule(): void {
    const pending = this.#turns.length + this.#travelling.length + this.#acknowledgements.length;
    if (this.#isScheduled || pending === 0) return;
    this.#isScheduled = true;
    setTimeout(() => {
      this.#isScheduled = false;
      const now = performance.now();
      this.#catchUp(now);
      this.#deliver(now);
      this.#schedule();
    }, TURN_MS);
  }
}

export function cut(...sockets: Socket[]): void {
  for (const socket of sockets) {
    // A socket that is connecting or has begun to close cannot send a reset.
    if (socket.writable && !socket.connecting) socket.resetAndDestroy();
    else socket.destroy();
  }
}
