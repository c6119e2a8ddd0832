import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { problem, ProblemError, type Problem } from '../../shared/problem.ts';
import { codeOf } from '../worker/system-error.ts';
import { OWNER_ONLY_FILE, stateError } from './disk.ts';
import type { OpenStore, Store, StoreOptions } from './service-port.ts';

/** Picks what is valid out of a store. What is merely absent is no damage. */
export class Sieve {
  damaged = false;

  value<Value>(schema: z.ZodType<Value>, stored: unknown, fallback: Value): Value {
    if (stored === undefined) return fallback;
    const parsed = schema.safeParse(stored);
    this.damaged ||= !parsed.success;
    return parsed.success ? parsed.data : fallback;
  }

  record(stored: unknown): Record<string, unknown> {
    if (typeof stored === 'object' && stored && !Array.isArray(stored)) return { ...stored };
    this.damaged ||= stored !== undefined;
    return {};
  }

  list<Item>(schema: z.ZodType<Item>, stored: unknown): Item[] {
    if (Array.isArray(stored)) {
      return stored.flatMap((item) => this.value<Item | undefined>(schema, item, undefined) ?? []);
    }
    this.damaged ||= stored !== undefined;
    return [];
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
  #damagedBytes: Buffer | undefined;

  constructor(directory: string, format: StoreFormat<Content>, host: StoreHost) {
    this.path = join(directory, `${format.name}.json`);
    this.#directory = directory;
    this.#format = format;
    this.#host = host;
  }

  get isDamaged(): boolean {
    return this.#damagedBytes !== undefined;
  }

  async read(): Promise<Content> {
    const bytes = this.#readBytes();
    const { value, damaged } = await parse(bytes);
    const sieve = new Sieve();
    const stored = sieve.record(value);
    if (Number(stored.version) > this.#format.version)
      throw new ProblemError('state-newer', { path: this.path });
    const content = this.#format.read(stored, sieve);
    this.#damagedBytes = damaged || sieve.damaged || !isUtf8(bytes) ? bytes : undefined;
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
    if (!this.#damagedBytes) return;
    // Named by content, so that one damaged file never replaces another.
    const tag = hash('sha256', this.#damagedBytes).slice(0, 12);
    const path = join(this.#directory, `${this.#format.name}.damaged-${tag}.json`);
    writeFileSync(path, this.#damagedBytes, { mode: OWNER_ONLY_FILE, flush: true });
    this.#damagedBytes = undefined;
    this.#host.notify(problem('state-damaged', { path }));
  }
}
