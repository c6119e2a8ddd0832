import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { problem, ProblemError, type Problem } from '../../shared/problem.ts';
import { codeOf } from '../worker/system-error.ts';
import { OWNER_ONLY_FILE, stateError } from './disk.ts';
import type { OpenStore, Store, StoreOptions } from './service-port.ts';

/** Picks what is valid out of a store. What is merely absent is no damage. */
export class Sieve {
  /** The names of what was left out, for whoever edited the file. */
  readonly rejected: string[] = [];

  value<Value>(name: string, schema: z.ZodType<Value>, stored: unknown, fallback: Value): Value {
    if (stored === undefined) return fallback;
    const parsed = schema.safeParse(stored);
    if (parsed.success) return parsed.data;
    this.rejected.push([name, ...parsed.error.issues[0]!.path].join('.'));
    return fallback;
  }

  record(name: string, stored: unknown): Record<string, unknown> {
    return this.value(name, z.looseObject({}), stored, {});
  }

  list<Item>(name: string, schema: z.ZodType<Item>, stored: unknown): Item[] {
    return this.value(name, z.array(z.unknown()), stored, []).flatMap(
      (item, index) => this.value<Item | undefined>(`${name}.${index}`, schema, item, undefined) ?? [],
    );
  }
}

export interface StoreFormat<Content> {
  name: string;
  version: number;
  read(stored: Record<string, unknown>, sieve: Sieve): Content;
}

export interface StoreHost {
  openStore?: OpenStore;
  notify: (notice: Problem) => void;
}

async function openConf(options: StoreOptions): Promise<Store> {
  const { default: Conf } = await import('conf');
  return new Conf({ ...options, configName: options.name });
}

async function parse(bytes: Buffer): Promise<{ value: unknown; damaged: boolean }> {
  const text = new TextDecoder().decode(bytes);
  try {
    return { value: JSON.parse(text), damaged: false };
  } catch {
    return (await import('./salvage-json.ts')).salvageJson(text);
  }
}

/** A versioned JSON store. It is read here, because the store library is slow to load and gives up on damage. */
export class StoreFile<Content extends object> {
  readonly path: string;
  readonly #directory: string;
  readonly #format: StoreFormat<Content>;
  readonly #host: StoreHost;
  #store: Store | undefined;
  /** The bytes last read, if they were damaged: no write may replace them before they are set aside. */
  #damage: { bytes: Buffer; detail: string } | undefined;

  constructor(directory: string, format: StoreFormat<Content>, host: StoreHost) {
    this.path = join(directory, `${format.name}.json`);
    this.#directory = directory;
    this.#format = format;
    this.#host = host;
  }

  get isDamaged(): boolean {
    return this.#damage !== undefined;
  }

  async read(): Promise<Content> {
    const bytes = this.#readBytes();
    const { value, damaged } = await parse(bytes);
    const sieve = new Sieve();
    const stored = sieve.record('the whole file', value);
    if (Number(stored.version) > this.#format.version)
      throw new ProblemError('state-newer', { path: this.path });
    const content = this.#format.read(stored, sieve);
    const faults = [
      ...(isUtf8(bytes) ? [] : ['It is not UTF-8.']),
      ...(damaged ? ['It is not valid JSON.'] : []),
      ...(sieve.rejected.length > 0 ? [`Invalid: ${sieve.rejected.join(', ')}.`] : []),
    ];
    this.#damage = faults.length > 0 ? { bytes, detail: faults.join(' ') } : undefined;
    return content;
  }

  async write(content: Content): Promise<void> {
    const { name, version } = this.#format;
    try {
      this.#setDamageAside();
      this.#store ??= await (this.#host.openStore ?? openConf)({
        cwd: this.#directory,
        name,
        configFileMode: OWNER_ONLY_FILE,
        deserialize: () => ({}),
      });
      this.#store.store = { version, ...content };
    } catch (error) {
      throw stateError(error, this.#directory);
    }
  }

  #readBytes(): Buffer {
    try {
      return readFileSync(this.path);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return Buffer.from('{}');
      throw stateError(error, this.path);
    }
  }

  #setDamageAside(): void {
    if (!this.#damage) return;
    const { bytes, detail } = this.#damage;
    // Named by content, so that one damaged file never replaces another.
    const tag = hash('sha256', bytes).slice(0, 12);
    const path = join(this.#directory, `${this.#format.name}.damaged-${tag}.json`);
    writeFileSync(path, bytes, { mode: OWNER_ONLY_FILE, flush: true });
    this.#damage = undefined;
    this.#host.notify(problem('state-damaged', { path }, detail));
  }
}
