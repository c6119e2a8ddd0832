import type { ProblemCode } from '../../app/shared/problem.ts';
import { storedFileOf, type Upload } from '../../app/shared/upload.ts';
import { describeUpload, type App } from './app.ts';
import { DRIVE, type Original, type Version } from './disk.ts';
import { FOLDER, storedNameOf, type ServerFile, type ServerSession } from './server.ts';
import type { Troubles } from './troubles.ts';
import type { Drop, User } from './user.ts';
import { LIMITS, Violation, type Rule } from './world.ts';

/** Between the last look at a file and the request that makes it lie two flushes and the last bytes' way out. */
const LAST_LOOK_MS = 150;

export interface Run {
  app: App;
  user: User;
  troubles: Troubles;
}

function demand(isKept: unknown, rule: Rule, message: () => string): asserts isKept {
  if (!isKept) throw new Violation(rule, message());
}

function withoutSuffix(name: string): string {
  return name.replaceAll(/ \(\d+\)/g, '');
}

function originalOf({ user }: Run, { path }: Upload): Original | undefined {
  return user.originals.find((original) => original.path === path);
}

function dropOf({ user }: Run, { path }: Upload): Drop | undefined {
  return user.drops.find(
    ({ paths, originals }) => paths.includes(path) || originals.some((original) => original.path === path),
  );
}

/** The local files that have ever had this content, under a name that the server makes the same. */
function holders({ user }: Run, sentName: string, hash: string | undefined): Original[] {
  return user.originals.filter(({ name, versions }) =>
    versions.some(
      (version) =>
        version.hash === hash &&
        storedNameOf(name, version.bytes) === storedNameOf(withoutSuffix(sentName), version.bytes),
    ),
  );
}

function copiesOf({ app }: Run, { content, name }: ServerFile): ServerFile[] {
  return app.server.files.filter(
    (file) => file.content.hash === content.hash && withoutSuffix(file.name) === withoutSuffix(name),
  );
}

function heldSince({ versions }: Original, hash: string, time: number): boolean {
  return versions.some((version) => version.hash === hash && version.until >= time);
}

/**
 * "Done" names a stored file that is one version of the local file, and we store no other kind.
 * Limit: a file that the server damaged stays if the answer that showed it was lost, to the network, a crash or a
 * full disk. It cannot be told from someone else's. It is never called done.
 */
function checkWhole(run: Run, uploads: Upload[]): void {
  const { files } = run.app.server;
  for (const upload of uploads) {
    const { state } = upload;
    if (state.kind !== 'done' && state.kind !== 'skipped') continue;
    const stored = files.find(({ id }) => id === state.file?.id);
    const original = originalOf(run, upload);
    demand(
      stored?.folder === FOLDER &&
        original &&
        heldSince(original, stored.content.hash, dropOf(run, upload)?.offeredAt ?? 0),
      'whole',
      () => `${describeUpload(upload)}, which does not hold its bytes`,
    );
  }
  for (const { id, sentName, request, content, isOnRecord } of files) {
    if (!request) continue;
    const isRight = request.isZeroPadded
      ? !isOnRecord
      : holders(run, sentName, content.hash).some((original) =>
          heldSince(original, content.hash, request.leftAt - LAST_LOOK_MS),
        );
    demand(isRight, 'whole', () => `${id} is not what its local file held when it was made`);
  }
}

/**
 * A name and content are stored no more often than the user has files with them, counting what was there before.
 * Each version of a file that changed is a file of its own.
 * Limit: a server that works past 30 s can add a copy. That is reported if it is there when the repeat is answered.
 */
function checkOnce(run: Run, uploads: Upload[]): void {
  const { server, network } = run.app;
  for (const file of server.files) {
    if (!file.request || file.request.isZeroPadded) continue;
    const copies = copiesOf(run, file).filter(({ request }) => !request?.isOvertime);
    demand(
      copies.length <= holders(run, file.sentName, file.content.hash).length,
      'once',
      () => `${copies.map(({ id }) => id).join(', ')} are copies of "${file.sentName}"`,
    );
  }
  const couldList = network.failedListings < 4 && !run.troubles.begun.has('broken listing');
  for (const upload of uploads) {
    const { state } = upload;
    const file = server.files.find(({ id }) => id === storedFileOf(state)?.id);
    if (state.kind !== 'done' || !file) continue;
    const copies = copiesOf(run, file);
    const originals = holders(run, file.sentName, file.content.hash);
    const isSpare = copies.length > originals.length || originals.length > 1;
    if (state.secondCopy)
      demand(
        isSpare && copies.some(({ request }) => request?.isOvertime),
        'once',
        () => `${describeUpload(upload)} calls ${state.secondCopy?.id} a second copy`,
      );
    else if (couldList && file.isOnRecord && originals.length === 1 && originals[0]?.versions.length === 1)
      demand(
        copies[0] === file || uploads.some((other) => other !== upload && other.path === upload.path),
        'once',
        () => `${describeUpload(upload)} does not tell of ${copies[0]?.id}`,
      );
  }
}

function wasSpoiled({ end, isZeroPadded }: ServerSession): boolean {
  return end?.how === 'lost' || end?.how === 'refused' || isZeroPadded === true;
}

/**
 * No chunk starts below a confirmed offset, which the transport checks. Nor does a file fill a second session.
 * Limit: the server lost or spoiled the first, the user cancelled, or the file was written to meanwhile.
 */
function checkConfirmedBytes(run: Run): void {
  const mattered = (session: ServerSession): boolean => {
    const { name, sha256, confirmed, end, startedAt } = session;
    const isMeanwhile = ({ until }: Version): boolean =>
      until < Infinity && until >= startedAt - LAST_LOOK_MS && until <= (end?.at ?? Infinity);
    const originals = holders(run, name, sha256);
    return (
      confirmed > 0 &&
      !wasSpoiled(session) &&
      !originals.some(({ versions }) => versions.some(isMeanwhile)) &&
      !run.user.cancels.some((upload) => originals.some(({ path }) => path === upload.path))
    );
  };
  const sessions = run.app.server.sessions.filter((session) => session.sha256 && mattered(session));
  for (const { name, sha256 } of sessions) {
    const filled = sessions.filter(
      (other) => other.sha256 === sha256 && withoutSuffix(other.name) === withoutSuffix(name),
    );
    demand(
      filled.length <= holders(run, name, sha256).length,
      'confirmed bytes stay',
      () => `${filled.map(({ id }) => id).join(', ')} were each sent the bytes of "${name}"`,
    );
  }
}

/** The only failures that waiting cannot mend, each with what must have happened for it. */
function mayFail(run: Run, upload: Upload, code: ProblemCode): boolean {
  const { server, network, files, endedAt } = run.app;
  const drop = dropOf(run, upload);
  switch (code) {
    case 'stream-cut':
      return Boolean(
        drop?.stream &&
        (drop.stream.breaks ||
          endedAt.some((time) => time >= upload.addedAt) ||
          run.user.cancels.some((cancel) => cancel.id === upload.id) ||
          upload.size > network.bodyLimit ||
          server.sessions.some(
            ({ sha256, staged, end }) => sha256 === undefined && staged.length > 0 && end,
          )),
      );
    case 'hash-mismatch':
      return server.sessions.filter(({ isZeroPadded }) => isZeroPadded).length >= 3;
    case 'server-time-limit':
      return server.sessions.filter(wasSpoiled).length >= 2;
    case 'proxy-limit':
      return network.bodyLimit < Math.min(upload.size, LIMITS.minChunk);
    case 'file-unreadable':
      return upload.path.startsWith(DRIVE) && files.unpluggedAt.length >= 3;
    case 'file-missing':
      // Also when the drive was gone before the queue had seen the file on it.
      return upload.path.startsWith(DRIVE) && files.unpluggedAt.length >= (upload.size === 0 ? 1 : 3);
    default:
      return false;
  }
}

/** Without the user's help, every upload has ended once the faults are over, unless the user paused it. */
export function checkSettled(run: Run, uploads: Upload[]): void {
  for (const upload of uploads) {
    const { state } = upload;
    if (state.kind === 'failed')
      demand(mayFail(run, upload, state.problem.code), 'nothing is forgotten', () => describeUpload(upload));
    else
      demand(['done', 'skipped', 'cancelled', 'paused'].includes(state.kind), 'it never hangs', () =>
        describeUpload(upload),
      );
  }
}

/**
 * Every file of an accepted drop has arrived, and no two of one drop share a stored file.
 * Limit: the user cancelled it, or it is a stream that is reported as cut off.
 */
function checkNothingForgotten(run: Run, uploads: Upload[]): void {
  for (const { path } of run.user.drops.flatMap(({ isAccepted, originals }) => (isAccepted ? originals : [])))
    demand(
      uploads.some(
        (upload) => upload.path === path || (wasCancelled(run, upload) && path.startsWith(`${upload.path}/`)),
      ),
      'nothing is forgotten',
      () => `${path} is not in the queue`,
    );
  for (const upload of uploads) {
    const { kind } = upload.state;
    const file = storedFileOf(upload.state);
    const isShared = uploads.some(
      (other) =>
        other !== upload && other.batchId === upload.batchId && storedFileOf(other.state)?.id === file?.id,
    );
    demand(
      kind === 'cancelled'
        ? wasCancelled(run, upload)
        : kind === 'failed'
          ? upload.path === '-'
          : file && !isShared,
      'nothing is forgotten',
      () => describeUpload(upload),
    );
  }
}

/** A file that is dropped again arrives as it is then, even if an earlier version was on its way. */
function checkLatestArrived(run: Run, uploads: Upload[]): void {
  for (const { originals, renewedAt, stream } of run.user.drops) {
    if (renewedAt === undefined || stream) continue;
    for (const original of originals) {
      const isAnswer = (upload: Upload): boolean =>
        wasCancelled(run, upload)
          ? original.path.startsWith(upload.path)
          : upload.path === original.path &&
            heldSince(original, storedFileOf(upload.state)?.content.hash ?? '', renewedAt);
      demand(
        uploads.some(isAnswer),
        'nothing is forgotten',
        () => `${original.path} arrived only as it was before`,
      );
    }
  }
}

function wasCancelled({ user }: Run, { id, state }: Upload): boolean {
  return state.kind === 'cancelled' && user.cancels.some((upload) => upload.id === id);
}

/**
 * No file that we made goes unmentioned.
 * Limit: it is an earlier version, a cancelled row says that it is unsure, or the server worked past its 30 s.
 */
function checkAccountedFor(run: Run, uploads: Upload[]): void {
  const isMentioned = ({ id }: ServerFile): boolean =>
    run.user.toldOfAtCancel.has(id) || uploads.some(({ state }) => storedFileOf(state)?.id === id);
  for (const file of run.app.server.files) {
    if (!file.request || file.request.isZeroPadded || isMentioned(file)) continue;
    if (copiesOf(run, file).some(({ request }) => request?.isOvertime)) continue;
    const originals = holders(run, file.sentName, file.content.hash);
    const isEarlier = ({ hash, until }: Version): boolean => hash === file.content.hash && until < Infinity;
    demand(
      originals.some(({ versions }) => versions.some(isEarlier)) ||
        uploads.some(
          ({ state, name }) => state.kind === 'cancelled' && state.unsure && name === originals[0]?.name,
        ),
      'nothing is forgotten',
      () => `no upload tells of ${file.id}`,
    );
  }
}

/**
 * Limit: an empty session that was never saved, since an answer or its process was lost; and one that a cancel
 * could not free for a refused token. Both expire by themselves.
 */
function checkSessions({ app, user, troubles }: Run): void {
  const wasTokenRefused = troubles.begun.has('refused token');
  for (const { id, name, end, staged, heardBy, wasGivenUp } of app.server.sessions) {
    const isUnknown =
      staged.length === 0 && !app.storage.everSaved.has(id) && (!heardBy?.isAlive || wasGivenUp);
    const wasCancelled = user.cancels.some((upload) => upload.name === withoutSuffix(name));
    demand(
      end ?? (isUnknown || (wasCancelled && wasTokenRefused)),
      'no session left open',
      () => `${id} is open`,
    );
  }
  demand(app.storage.sessions.size === 0, 'no session left open', () => 'a session is still saved');
}

export function checkPromises(run: Run, uploads: Upload[]): void {
  checkWhole(run, uploads);
  checkOnce(run, uploads);
  checkConfirmedBytes(run);
  checkNothingForgotten(run, uploads);
  checkLatestArrived(run, uploads);
  checkAccountedFor(run, uploads);
  checkSessions(run);
}
