import type { WebSocket } from '@fastify/websocket';
import { z } from 'zod';
import type { Service } from '../../service/service-port.ts';

/** A frozen tab reads nothing. It is cut off rather than buffered for, and reconnects when it wakes. */
const MOST_UNREAD_BYTES = 64 * 1024 * 1024;
const INVALID_PAYLOAD = 1007;

const request = z.object({
  id: z.union([z.number(), z.string()]),
  name: z.unknown(),
  input: z.unknown().optional(),
});

/** Carries one tab's commands to the service, and the service's events back. */
export function bridge(socket: WebSocket, service: Service): void {
  const send = (message: object): void => {
    if (socket.bufferedAmount > MOST_UNREAD_BYTES) socket.terminate();
    else socket.send(JSON.stringify(message));
  };
  const answer = async (data: Buffer): Promise<void> => {
    const { id, name, input } = request.parse(JSON.parse(data.toString()));
    send({ id, result: await service.callUntrusted(name, input) });
  };
  const unsubscribe = service.subscribe((event) => send({ event }));
  socket.on('close', unsubscribe);
  socket.on('message', (data: Buffer) => {
    answer(data).catch(() => socket.close(INVALID_PAYLOAD, 'Expected {id, name, input}'));
  });
}
