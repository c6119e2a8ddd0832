import type { AppEvent, Call } from '../../shared/contract.ts';
import { problem, type Result } from '../../shared/problem.ts';
import { t } from '../texts/texts.ts';
import { useHostLost, type Transport } from './transport.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;

type Message = { event: AppEvent } | { id: number; result: Result<never> };

/** The secret leaves the address bar, and so the browser's history, but outlives a reload of this tab. */
function takeSecret(): string {
  if (location.hash.length > 1) {
    sessionStorage.setItem('secret', location.hash.slice(1));
    history.replaceState(null, '', location.pathname);
  }
  return sessionStorage.getItem('secret') ?? '';
}

function refusal(reason: string): Result<never> {
  return { ok: false, problem: problem('invalid-input', { reason }) };
}

export function socketTransport(): Transport {
  const secret = takeSecret();
  const listeners = new Set<(event: AppEvent) => void>();
  const pending = new Map<number, (result: Result<never>) => void>();
  let lastId = 0;
  let retryMs = FIRST_RETRY_MS;
  let opened = connect();
  addEventListener('hashchange', () => location.reload());

  function receive({ data }: MessageEvent<string>): void {
    const message: Message = JSON.parse(data);
    if ('event' in message) {
      for (const listener of listeners) listener(message.event);
    } else {
      pending.get(message.id)?.(message.result);
      pending.delete(message.id);
    }
  }

  function connect(): Promise<WebSocket | null> {
    const socket = new WebSocket(`ws://${location.host}/bridge?${new URLSearchParams({ secret })}`);
    socket.addEventListener('message', receive);
    return new Promise((resolve) => {
      socket.addEventListener('open', () => {
        retryMs = FIRST_RETRY_MS;
        resolve(socket);
        useHostLost.setState(false);
      });
      socket.addEventListener('close', () => {
        resolve(null);
        useHostLost.setState(true);
        for (const answer of pending.values()) answer(refusal(t('hostLost')));
        pending.clear();
        setTimeout(() => void (opened = connect()), retryMs);
        retryMs = Math.min(LONGEST_RETRY_MS, retryMs * 2);
      });
    });
  }

  const call: Call = async (name, input) => {
    const socket = await opened;
    if (socket?.readyState !== WebSocket.OPEN) return refusal(t('hostLost'));
    const id = ++lastId;
    socket.send(JSON.stringify({ id, name, input }));
    return new Promise<Result<never>>((resolve) => pending.set(id, resolve));
  };

  return {
    call,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    pathOf: () => '',
    async spool(dropId, path, file) {
      const answer = await fetch(`/drop?${new URLSearchParams({ dropId, path })}`, {
        method: 'PUT',
        headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/octet-stream' },
        body: file,
      });
      return answer.json();
    },
  };
}
