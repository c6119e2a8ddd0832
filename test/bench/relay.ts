import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { cut, Link, type LinkModel } from './link.ts';

export interface Traffic {
  connections: number;
  mostConnections: number;
  bytesUp: number;
  bytesDown: number;
  resets: number;
}

export interface Relay {
  port: number;
  traffic(): Traffic;
  close(): void;
}

/** A TCP relay to a port on loopback that behaves like the modelled link, at its rate in each direction. */
export async function startRelay(serverPort: number, model: LinkModel): Promise<Relay> {
  const up = new Link(model);
  const down = new Link({ ...model, resetEveryBytes: undefined });
  const options = { allowHalfOpen: true, noDelay: true };
  const clients = new Set<Socket>();
  let connections = 0;
  let mostConnections = 0;

  const listener = createServer({ ...options, pauseOnConnect: true }, (client) => {
    connections++;
    mostConnections = Math.max(mostConnections, clients.add(client).size);
    const server = connect({ ...options, host: '127.0.0.1', port: serverPort });
    // The client's `connect` has returned at once, so its first bytes wait out the handshake here.
    const handshake = setTimeout(() => {
      up.carry(client, server);
      down.carry(server, client);
    }, model.roundTripMs);
    const fail = (): void => {
      clearTimeout(handshake);
      cut(client, server);
    };
    server.on('error', fail);
    client.on('error', fail).on('close', () => clients.delete(client));
  });
  await once(listener.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');

  return {
    port: (listener.address() as AddressInfo).port,
    traffic: () => ({
      connections,
      mostConnections,
      bytesUp: up.carriedBytes,
      bytesDown: down.carriedBytes,
      resets: up.resets,
    }),
    close() {
      listener.close();
      for (const client of clients) client.destroy(new Error('The relay is closing.'));
    },
  };
}
