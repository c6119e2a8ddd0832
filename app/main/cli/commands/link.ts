import { EXIT, unlessStopped, type Context } from '../context.ts';
import { describeTerms, Linker, linkFields, type LinkFlags } from '../links.ts';
import { CONNECTION_ID, unwrap, withSession, type ConnectionOptions } from '../session.ts';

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
      const made = unwrap(await unlessStopped(signal, linker.linkTo(fileId)));
      output.result({ fileId, name: made.name, ...linkFields(made) }, linker.text(made));
      if (!output.json) output.aside(describeTerms(made));
    }
    return EXIT.ok;
  });
}

export function revoke(context: Context, linkId: number, options: ConnectionOptions): Promise<number> {
  return withSession(context, options, {}, async (session) => {
    await session.usableConnection();
    await unlessStopped(context.signal, session.ask('links.revoke', { connectionId: CONNECTION_ID, linkId }));
    context.output.result({ linkId, revoked: true }, `Link ${linkId} no longer works.`);
    return EXIT.ok;
  });
}
