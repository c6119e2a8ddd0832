import { z } from 'zod';
import type { BucketCheck } from '../../shared/entities.ts';
import {
  destinationSchema,
  imageOptionsSchema,
  settingsSchema,
  TOKEN_STORAGES,
  type Settings,
} from '../../shared/settings.ts';
import { checkAnswer } from '../s5w/answers.ts';
import type { Sieve, StoreFormat } from './store-file.ts';

export const DEFAULT_SETTINGS: Settings = {
  language: 'system',
  theme: 'system',
  connectionId: null,
  destination: null,
  approvedPublic: [],
  imagePresets: [],
  paused: false,
  limit: null,
  timetable: [],
  link: { ttlSeconds: 7 * 86_400, maxDownloads: null },
  linkFormat: 'text',
  copyLinkWhenDone: false,
  notifications: true,
  closeToTray: true,
  startAtLogin: false,
};

const connectionSchema = z.object({
  id: z.string().min(1),
  label: z.string().default(''),
  address: z.string().min(1),
  builtIn: z.boolean().default(false),
  allowPlainHttp: z.boolean().default(false),
  tokenStorage: z.enum(TOKEN_STORAGES).default('file'),
  /** Plain for `file`, encrypted and in Base64 for `keychain`, absent for `memory`. */
  token: z.string().optional(),
  /** As it was when the connection was saved. */
  check: z
    .custom<BucketCheck>((check) => checkAnswer.safeParse(check).success)
    .nullable()
    .catch(null),
});
export type SavedConnection = z.infer<typeof connectionSchema>;

const watchSchema = z.object({
  id: z.string().min(1),
  path: z.string().min(1),
  destination: destinationSchema,
  /** The bucket that the connection led to when the watch was set up. */
  bucketId: z.string().optional(),
  /** The folder's visibility as the user last accepted it. */
  isPublic: z.boolean().optional(),
  image: imageOptionsSchema.nullable(),
  exclude: z.array(z.string().min(1)),
});
export type SavedWatch = z.infer<typeof watchSchema>;

export interface Saved {
  connections: SavedConnection[];
  watches: SavedWatch[];
  settings: Settings;
}

function readSettings(stored: Record<string, unknown>, sieve: Sieve): Settings {
  const entries = Object.entries<z.ZodType>(settingsSchema.shape).map(([key, schema]) => [
    key,
    schema instanceof z.ZodArray
      ? sieve.list(key, schema.element as z.ZodType, stored[key])
      : sieve.value(key, schema, stored[key], DEFAULT_SETTINGS[key as keyof Settings]),
  ]);
  return Object.fromEntries(entries) as Settings;
}

export const SETTINGS_FORMAT: StoreFormat<Saved> = {
  name: 'settings',
  version: 1,
  read: (stored, sieve) => ({
    connections: sieve.list('connections', connectionSchema, stored.connections),
    watches: sieve.list('watches', watchSchema, stored.watches),
    settings: readSettings(sieve.record('settings', stored.settings), sieve),
  }),
};
