import { TransportError } from '../s5w/errors.ts';
import type { HttpRequest, Transport } from '../s5w/transport.ts';

function isTransfer({ method, path }: HttpRequest): boolean {
  return method === 'PATCH' || (method === 'POST' && (path === '/v1/files' || path.endsWith('/complete')));
}

/** Puts one deadline on each request that carries a file's bytes or assembles them. */
export function withTransferTimeout(transport: Transport, timeoutMs: number): Transport {
  const { host } = transport;
  return {
    host,
    get roundTripMs() {
      return transport.roundTripMs;
    },
    receive: (request) => transport.receive(request),
    close: () => transport.close(),
    async send(request) {
      if (!isTransfer(request)) return transport.send(request);
      const deadline = AbortSignal.timeout(timeoutMs);
      const signal = request.signal ? AbortSignal.any([request.signal, deadline]) : deadline;
      try {
        return await transport.send({ ...request, signal, answerTimeoutMs: timeoutMs });
      } catch (error) {
        if (!deadline.aborted || error !== deadline.reason) throw error;
        throw new TransportError(`no answer within the transfer timeout of ${timeoutMs} ms`, {
          failure: 'stalled',
          host,
          mayHaveArrived: true,
        });
      }
    },
  };
}
