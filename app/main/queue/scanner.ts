import { problem } from '../../shared/problem.ts';
import type { UploadState } from '../../shared/upload.ts';
import { cleanName } from '../pipeline/names.ts';
import type { Engine } from './engine.ts';
import type { Batch, Intake, Scan } from './store/batch-table.ts';
import { StorageError } from './store/database.ts';
import { withoutCounters, type UploadRow } from './store/upload-row.ts';
import type { NewRow } from './store/upload-table.ts';
import { walk, type Found } from './walk.ts';

function firstState(found: Found, intake: Intake): UploadState {
  if (found.skip) return { kind: 'skipped', reason: found.skip };
  return found.problem ? { kind: 'failed', problem: found.problem } : { kind: intake };
}

/** Turns saved drops into uploads. A scan is struck off only at its end, and repeating one adds nothing twice. */
export class Scanner {
  readonly #engine: Engine;
  readonly #onChange: () => void;
  readonly #isRunning: (uploadId: number) => boolean;
  readonly #scans = new Map<number, { batchId: number; ended: Promise<void> }>();
  #isHalted = false;

  constructor(engine: Engine, isRunning: (uploadId: number) => boolean, onChange: () => void) {
    this.#engine = engine;
    this.#isRunning = isRunning;
    this.#onChange = onChange;
  }

  get batchIds(): number[] {
    return [...this.#scans.values()].map(({ batchId }) => batchId);
  }

  start(scan: Scan): void {
    if (this.#isHalted || this.#scans.has(scan.id)) return;
    const ended = this.#run(scan)
      .catch((error: unknown) => {
        if (!(error instanceof StorageError)) throw error;
      })
      .then(() => {
        this.#scans.delete(scan.id);
        this.#onChange();
      });
    this.#scans.set(scan.id, { batchId: scan.batchId, ended });
  }

  /** For a row whose path turned out to be a folder, such as one that could not be read at first. */
  scanInstead({ id, batchId, path, root }: UploadRow): void {
    this.#engine.uploads.erase(id);
    this.start(this.#engine.batches.addScan(batchId, [path], root));
  }

  async halt(): Promise<void> {
    this.#isHalted = true;
    await Promise.all([...this.#scans.values()].map(({ ended }) => ended));
  }

  resume(scans: Scan[]): void {
    this.#isHalted = false;
    for (const scan of scans) this.start(scan);
  }

  async #run(scan: Scan): Promise<void> {
    const { batches } = this.#engine;
    const batch = batches.batch(scan.batchId);
    for await (const files of walk(this.#engine, { ...scan, exclude: batch.options.exclude })) {
      const onMissingDrive = await this.#missingFolders(batch, files);
      // A scan that is struck off early was cancelled, or replaced by a new drop of the same paths.
      if (this.#isHalted || !batches.hasScan(scan.id)) return;
      const root = files[0]?.root ?? null;
      // A watched folder's files come in many small drops, and a group for each would bury them.
      const groupId = root === null || batch.options.onlyChanged ? 0 : batches.groupFor(batch.id, root);
      const intake = batches.group(groupId)?.intake ?? 'queued';
      if (intake === 'cancelled') continue;
      for (const found of files) {
        const state: UploadState = onMissingDrive.has(found)
          ? { kind: 'held', problem: problem('drive-missing', { path: found.root ?? found.path }) }
          : firstState(found, intake);
        this.#add(batch, groupId, found, state);
      }
      this.#onChange();
    }
    if (!this.#isHalted) batches.removeScan(scan.id);
  }

  /** What vanished together with its dropped folder, or is a dropped folder that an earlier scan had entered. */
  async #missingFolders(batch: Batch, files: Found[]): Promise<Set<Found>> {
    const missing = files.filter(({ problem: cause }) => cause?.code === 'file-missing');
    const root = missing[0]?.root ?? null;
    if (root === null)
      return new Set(missing.filter(({ path }) => this.#engine.batches.hasGroup(batch.id, path)));
    return new Set((await this.#engine.disk.stat(root).catch(() => undefined)) ? [] : missing);
  }

  #add(
    { id: batchId, destinationId, options, addedAt }: Batch,
    groupId: number,
    found: Found,
    state: UploadState,
  ): void {
    const { uploads, ledger, batches } = this.#engine;
    const { path, location, root, facts } = found;
    if (options.onlyChanged) {
      // A watched file that is gone again, or is no file, is nothing that the user asked for.
      if (found.skip || found.problem?.code === 'file-missing') return;
      if (facts && ledger.hasArrived(batches.binding(destinationId), path, facts.fingerprint)) return;
    }
    const name = options.name !== undefined && root === null ? cleanName(options.name) : found.name;
    const size = facts?.kind === 'file' ? facts.size : 0;
    // An empty device matches none, so a file that stays missing stays held.
    const device = facts?.device ?? (state.kind === 'held' ? '' : null);
    const row: NewRow = {
      batchId,
      groupId,
      destinationId,
      path,
      location,
      root,
      device,
      name,
      image: options.image,
      size,
      state,
      addedAt,
    };
    const same = uploads.findSame(row);
    if (same?.batchId === batchId) return;
    // An attempt under way may have read the file before the change that this drop is about.
    if (!same || (options.onlyChanged && same.state.kind === 'active')) return void uploads.insert(row);
    uploads.adopt(same.id, { ...row, device: device ?? same.device });
    if (same.state.kind === 'active' || (options.onlyChanged && same.state.kind === 'paused')) return;
    if (!this.#isRunning(same.id)) uploads.saveWork({ ...same, work: withoutCounters(same.work) });
    uploads.setState(same.id, { kind: state.kind === 'paused' ? 'paused' : 'queued' });
  }
}
