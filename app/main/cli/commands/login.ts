import { text } from 'node:stream/consumers';
import { formatBytes } from '../../../shared/format.ts';
import { ProblemError, unwrap } from '../../../shared/problem.ts';
import type { Connection } from '../../../shared/settings.ts';
import { needsPlainHttpConsent, parseAddress } from '../../s5w/endpoint.ts';
import { EXIT, fromEnvironment, unlessStopped, UsageError, type Context } from '../context.ts';
import { KnownServer } from '../known-servers.ts';
import { CONNECTION_ID, withSession, type ConnectionOptions, type Session } from '../session.ts';

export interface LoginOptions extends ConnectionOptions {
  tokenStdin?: boolean;
  token?: string;
}

async function prompt({ signal }: Context, message: string, isSecret: boolean): Promise<string> {
  const { default: ask } = await (isSecret ? import('@inquirer/password') : import('@inquirer/input'));
  try {
    return await ask({ message }, { output: process.stderr, signal });
  } catch {
    throw new UsageError('Nothing was saved.');
  }
}

async function askAddress(
  context: Context,
  typed: string | undefined,
  options: LoginOptions,
): Promise<string> {
  const given = typed ?? fromEnvironment('S5W_URL');
  if (given === undefined && !process.stdin.isTTY)
    throw new UsageError('Give the address: s5w login https://files.example.com');
  const address = parseAddress(given ?? (await prompt(context, 'Server address', false)));
  if (needsPlainHttpConsent(address) && !options.allowHttp)
    throw new ProblemError('plain-http', { host: new URL(address).host });
  return address;
}

async function askToken(context: Context): Promise<string> {
  const token = process.stdin.isTTY
    ? await prompt(context, 'Token', true)
    : await unlessStopped(context.signal, text(process.stdin));
  if (token.trim() === '') throw new UsageError('No token was given. Type it at the prompt, or pipe it in.');
  return token;
}

function printConnection(
  { output, stateDirectory }: Context,
  { address, check }: Connection,
  tokenSaved: boolean,
): void {
  const { bucket, bytes, expiresAt } = check!;
  new KnownServer(stateDirectory, address).answered();
  output.result(
    { url: address, ...check, tokenSaved },
    `Connected to the bucket "${bucket.name}" at ${address}: ${formatBytes(bytes.free)} of ${formatBytes(bytes.quota)} free.`,
  );
  if (expiresAt) output.text(`The token expires at ${expiresAt}.`);
  if (tokenSaved) output.text(`Saved in ${stateDirectory}, where only you can read it.`);
  else output.note('A token from S5W_TOKEN is never saved. To save one, pipe it to s5w login --token-stdin.');
}

/** `connectionOverride: undefined` keeps the environment from standing in for what is saved. */
function withSaved<Value>(context: Context, work: (session: Session) => Promise<Value>): Promise<Value> {
  return withSession(context, {}, { connectionOverride: undefined }, work);
}

async function hasSavedToken(session: Session): Promise<boolean> {
  return (await session.connection())?.tokenStorage === 'file';
}

export async function login(
  context: Context,
  typed: string | undefined,
  options: LoginOptions,
): Promise<number> {
  if (options.token !== undefined)
    throw new UsageError(
      "Other users can see a command's arguments. Type the token at the prompt, or pipe it in.",
    );
  const address = await askAddress(context, typed, options);
  const unsavedToken = options.tokenStdin ? undefined : fromEnvironment('S5W_TOKEN');
  const token = unsavedToken ?? (await askToken(context));
  const entered = { id: CONNECTION_ID, address, token, allowPlainHttp: options.allowHttp };
  const tokenSaved = unsavedToken === undefined;
  // Saving the address alone would drop a token that is saved already, so then the connection is only checked.
  const onlyChecks = !tokenSaved && (await withSaved(context, hasSavedToken));
  const connection = await withSession(context, {}, { connectionOverride: entered }, (session) =>
    unlessStopped(
      context.signal,
      onlyChecks
        ? session.checkedConnection().then(unwrap)
        : session.ask('connections.save', { ...entered, tokenStorage: tokenSaved ? 'file' : 'memory' }),
    ),
  );
  printConnection(context, connection, tokenSaved);
  return EXIT.ok;
}

export function logout(context: Context): Promise<number> {
  return withSaved(context, async (session) => {
    const removed = (await session.connection()) !== undefined;
    if (removed) await session.ask('connections.remove', { connectionId: CONNECTION_ID });
    context.output.result(
      { removed },
      removed ? 'The address and the token are forgotten.' : 'Nothing was saved.',
    );
    return EXIT.ok;
  });
}
