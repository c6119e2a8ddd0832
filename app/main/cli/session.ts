import { join } from 'node:path';
import type { AppState, CommandName, Input, Output } from '../../shared/contract.ts';
import { describeProblem, ProblemError, unwrap, type Result } from '../../shared/problem.ts';
import type { Connection } from '../../shared/settings.ts';
import { startService } from '../service/index.ts';
import type { ConnectionOverride, QueueOptions, Service, ServiceOptions } from '../service/service-port.ts';
import { refuse } from './causes.ts';
import { fromEnvironment, type Context } from './context.ts';

/** The command line has one connection. */
export const CONNECTION_ID = 'default';

export interface ConnectionOptions {
  allowHttp?: boolean;
}

export interface Needs extends Pick<ServiceOptions, 'interactive' | 'host' | 'connectionOverride'> {
  /** `name` is the queue's folder below the state folder. Commands that share one take turns. */
  queue?: Pick<QueueOptions, 'runs' | 'readOnly'> & { name?: string };
}

function overrideFromEnvironment({ allowHttp }: ConnectionOptions): ConnectionOverride {
  const [address, token] = [fromEnvironment('S5W_URL'), fromEnvironment('S5W_TOKEN')];
  return { id: CONNECTION_ID, address, token, allowPlainHttp: allowHttp };
}

/** A running service, for the length of one command. */
export class Session {
  readonly service: Service;

  constructor(service: Service) {
    this.service = service;
  }

  async ask<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return unwrap(await this.service.call(name, input));
  }

  async connection(): Promise<Connection | undefined> {
    const { connections } = await this.ask('app.state', {});
    return connections.find(({ id }) => id === CONNECTION_ID);
  }

  /** Refuses what is wrong on the face of it, without asking the server. */
  async usableConnection(): Promise<Connection> {
    const connection = await this.connection();
    if (!connection) refuse('No server is set up. Run s5w login, or set S5W_URL and S5W_TOKEN.');
    if (connection.problem) throw ProblemError.from(connection.problem);
    return connection;
  }

  /** Asks the server about the token. */
  async checkedConnection(): Promise<Result<Connection>> {
    const result = await this.service.call('connections.refresh', { connectionId: CONNECTION_ID });
    return result.ok && result.value.problem ? { ok: false, problem: result.value.problem } : result;
  }
}

async function tellNotices(session: Session, { output }: Context): Promise<void> {
  const tell = ({ notices }: AppState): void => {
    for (const notice of notices) output.noteOnce(describeProblem(notice));
  };
  session.service.subscribe((event) => event.type === 'state' && tell(event.state));
  tell(await session.ask('app.state', {}));
}

/** `work` is called before the service has sent any event. */
export async function withSession<Value>(
  context: Context,
  options: ConnectionOptions & { limit?: number },
  { queue, ...needs }: Needs,
  work: (session: Session) => Promise<Value>,
): Promise<Value> {
  const { output, signal, stateDirectory, workerPath } = context;
  const directory = join(stateDirectory, queue?.name ?? 'queue');
  const onWaitingForLock = ({ pid }: { pid: number | null }): void =>
    output.note(
      `Waiting for another s5w command${pid === null ? '' : ` (process ${pid})`} to finish with the queue in ${directory}.`,
    );
  const session = new Session(
    await startService({
      settingsDirectory: stateDirectory,
      workerPath,
      signal,
      queue: queue && { directory, runs: queue.runs, readOnly: queue.readOnly, onWaitingForLock },
      connectionOverride: overrideFromEnvironment(options),
      // A pause or a timetable that was set in `s5w ui` must not stop a script.
      paceOverride: needs.interactive ? undefined : { limit: options.limit ?? null },
      ...needs,
    }),
  );
  try {
    const [value] = await Promise.all([work(session), tellNotices(session, context)]);
    return value;
  } finally {
    await session.service.close();
  }
}
