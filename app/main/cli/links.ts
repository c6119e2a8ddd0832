import type { SharedLink } from '../../shared/contract.ts';
import { formatLinks } from '../../shared/link-text.ts';
import type { Result } from '../../shared/problem.ts';
import type { LinkFormat } from '../../shared/settings.ts';
import type { Output } from './output.ts';
import { CONNECTION_ID, type Session } from './session.ts';

const WEEK_SECONDS = 604_800;

export interface LinkFlags {
  linkExpires?: number;
  linkDownloads?: number;
  linkFormat?: LinkFormat;
}

export interface LinkFields {
  link: string;
  /** For `s5w revoke`. Both are left out for a public address. */
  linkId: number | undefined;
  linkExpiresAt: string | undefined;
}

export function linkFields({ url, signed }: SharedLink): LinkFields {
  return { link: url, linkId: signed?.id ?? undefined, linkExpiresAt: signed?.expiresAt };
}

export class Linker {
  readonly #session: Session;
  readonly #flags: LinkFlags;
  readonly #output: Output;

  constructor(session: Session, flags: LinkFlags, output: Output) {
    this.#session = session;
    this.#flags = flags;
    this.#output = output;
  }

  async linkTo(fileId: string): Promise<Result<SharedLink>> {
    const { linkExpires, linkDownloads } = this.#flags;
    const result = await this.#session.service.call('links.create', {
      connectionId: CONNECTION_ID,
      fileIds: [fileId],
      options: { ttlSeconds: linkExpires ?? WEEK_SECONDS, maxDownloads: linkDownloads ?? null },
    });
    if (!result.ok) return result;
    const link = result.value[0]!;
    if (link.signed === null && (linkExpires ?? linkDownloads) !== undefined)
      this.#output.noteOnce('A public file gets its public address, which has no expiry or download limit.');
    return { ok: true, value: link };
  }

  text(link: SharedLink): string {
    return formatLinks([link], this.#flags.linkFormat ?? 'text');
  }
}

export function describeTerms({ signed }: SharedLink): string {
  if (!signed) return 'The link is public and does not expire.';
  const limit = signed.maxDownloads === null ? '' : ` or after download ${signed.maxDownloads}`;
  const revoking = signed.id === null ? '' : ` To end it sooner: s5w revoke ${signed.id}`;
  return `The link ends at ${signed.expiresAt}${limit}.${revoking}`;
}
