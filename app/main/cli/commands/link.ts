import { unwrap, type Result } from '../../../shared/problem.ts';
import { refuse } from '../causes.ts';
import { EXIT, unlessStopped, type Context } from '../context.ts';
import { describeTerms, Linker, linkFields, type LinkFlags } from '../links.ts';
import { CONNECTION_ID, withSession, type ConnectionOptions } from '../session.ts';

function found<Value>(result: Result<Value>, what: string): Value {
  if (result.ok || result.problem.code !== 'not-found') return unwrap(result);
  refuse(`The server has no ${what}.`);
}

export function link(
  context: Context,
  fileIds: string[],
  options: ConnectionOptions & LinkFlags,
): Promise<number> {
  const { output, signal } = context;
  return withSession(context, options, {}, async (session) => {
    await session.usableConnection();
    const linker = new Linker(session, options, output);
    for (const fileId of fileIds) {
      const made = found(
        await unlessStopped(signal, linker.linkTo(fileId)),
        `file with the id "${fileId}"; s5w ls shows the ids`,
      );
      output.result({ fileId, name: made.name, ...linkFields(made) }, linker.text(made));
      if (!output.json) output.aside(describeTerms(made));
    }
    return EXIT.ok;
  });
}

export function revoke(context: Context, linkId: number, options: ConnectionOptions): Promise<number> {
  return withSession(context, options, {}, async (session) => {
    await session.usableConnection();
    const revoking = session.service.call('links.revoke', { connectionId: CONNECTION_ID, linkId });
    found(await unlessStopped(context.signal, revoking), `link ${linkId}`);
    context.output.result({ linkId, revoked: true }, `Link ${linkId} no longer works.`);
    return EXIT.ok;
  });
}
