import type { Output } from '../../shared/contract.ts';
import type { Destination } from '../../shared/upload.ts';
import { ask, transport } from '../bridge/bridge.ts';
import { confirm } from '../kit/dialogs.tsx';
import { toast } from '../kit/toasts.tsx';
import { useQueue } from '../queue/queue-store.ts';
import { setQueueView } from '../queue/queue-sync.ts';
import { app, connectionById, useMaybeApp } from '../state/app-store.ts';
import { chosenPlace, isPublic, type Place } from '../state/destination.ts';
import { showQueue } from '../state/view-store.ts';
import { sizeText, t } from '../texts/texts.ts';
import { spool, type Drop } from './dropped-files.ts';
import { chooseDestination } from './folder-picker.tsx';
import { useNextDropImage } from './image-options.tsx';
import { pickLocal } from './path-browser.tsx';
import { consentToPublic, isApprovedPublic } from './public-consent.ts';

/** A server that is slow to tell its free space must not keep a drop out of the queue. */
const FREE_SPACE_WAIT_MS = 2000;

async function freshFreeBytes(connectionId: string): Promise<number | undefined> {
  const answer = await Promise.race([
    transport.call('connections.refresh', { connectionId }),
    new Promise<undefined>((resolve) => setTimeout(resolve, FREE_SPACE_WAIT_MS)),
  ]);
  return answer?.ok ? answer.value.check?.bytes.free : undefined;
}

type Measure = Output<'queue.measure'>;

async function measureDrop({ paths, loose }: Drop): Promise<Measure> {
  const { files, bytes, complete } = await ask('queue.measure', { paths });
  return {
    files: files + loose.length,
    bytes: loose.reduce((sum, { file }) => sum + file.size, bytes),
    complete,
  };
}

async function acceptsQuota({ bytes, complete }: Measure, { connectionId }: Destination): Promise<boolean> {
  const knownFree = connectionById(app(), connectionId)?.check?.bytes.free;
  if (knownFree === undefined) return true;

  const { current, activity } = useQueue.getState().summary;
  const ahead = activity === 'idle' ? 0 : current.totalBytes - current.doneBytes;
  if (bytes + current.totalBytes < knownFree / 2) return true;

  const free = (await freshFreeBytes(connectionId)) ?? knownFree;
  if (bytes === 0 || bytes + ahead <= free) return true;
  const size = complete ? sizeText(bytes) : t('atLeast', { size: sizeText(bytes) });
  return confirm({
    title: t('quotaWarningTitle'),
    body: t(bytes > free ? 'quotaWarningBody' : 'quotaWarningWithQueue', {
      size,
      free: sizeText(free),
      ahead: sizeText(ahead),
    }),
    yes: t('addAnyway'),
  });
}

/** Files can come from the system before the first run has made a connection. */
function firstConnection(): Promise<void> {
  return new Promise((resolve) => {
    if (app().connections.length > 0) return resolve();
    toast({ text: t('connectFirst'), tone: 'accent' });
    const stop = useMaybeApp.subscribe((state) => {
      if (!state?.connections.length) return;
      stop();
      resolve();
    });
  });
}

async function agreeOnPlace(): Promise<Place | undefined> {
  await firstConnection();
  const place = chosenPlace() ?? (await chooseDestination());
  return place && isPublic(place) && !(await consentToPublic(place.destination)) ? undefined : place;
}

/** Drops that come while the user is being asked share that one answer. */
let agreeing: Promise<Place | undefined> | null = null;

/** The one way into the queue, for drops, picks, pastes and files from the system. */
export async function addDrop(drop: Drop): Promise<void> {
  if (drop.paths.length + drop.loose.length === 0)
    return toast({ text: t('nothingToUpload'), tone: 'accent' });
  const place = await (agreeing ??= agreeOnPlace().finally(() => (agreeing = null)));
  if (!place) return;
  const { destination } = place;
  const measure = await measureDrop(drop);
  if (!(await acceptsQuota(measure, destination))) return;
  // It is queued all the same: a path that is missing or unreadable then gets a row that says so.
  if (measure.complete && measure.files === 0) toast({ text: t('nothingToUpload'), tone: 'accent' });

  const image = useNextDropImage.getState() ?? undefined;
  useNextDropImage.setState(null, true);
  const paths = [...drop.paths, ...(await spool(drop.loose))];
  if (paths.length === 0) return;
  // A folder that could not be looked at counts as private: should it be public, the queue holds the files.
  await ask('queue.add', {
    paths,
    destination,
    image,
    isPublic: isPublic(place) ?? isApprovedPublic(destination),
  });
  showQueue();
  await setQueueView({ filter: useQueue.getState().filter === 'active' ? 'active' : 'all', search: '' });
}

export async function pickAndAdd(what: 'files' | 'folders'): Promise<void> {
  const paths = await pickLocal(what);
  if (paths.length > 0) await addDrop({ paths, loose: [] });
}
