import { z } from 'zod';
import type { BucketCheck } from './entities.ts';
import type { Problem } from './problem.ts';

export const MAX_LINK_SECONDS = 2_592_000;

const imageSide = z.int().min(16).max(10_000);
export const imageOptionsSchema = z.strictObject({
  format: z.enum(['ORIGINAL', 'WEBP', 'JPEG', 'PNG', 'AVIF']).optional(),
  quality: z.int().min(1).max(100).optional(),
  maxWidth: imageSide.optional(),
  maxHeight: imageSide.optional(),
});

/** `folder` is required and never empty, because the server reads an empty one as the public root. */
export const destinationSchema = z.object({
  connectionId: z.string().min(1),
  folder: z.string().trim().min(1).nullable(),
});

export const linkOptionsSchema = z.object({
  ttlSeconds: z.int().min(1).max(MAX_LINK_SECONDS),
  maxDownloads: z.int().min(1).max(1000).nullable(),
});
export type LinkOptions = z.infer<typeof linkOptionsSchema>;

export const LINK_FORMATS = ['text', 'markdown', 'html'] as const;
export type LinkFormat = (typeof LINK_FORMATS)[number];

const minuteOfDay = z.int().min(0).max(1440);

/** Local time. Days count from 0, Sunday. A rule whose end is not after its start runs past midnight. */
const timetableRuleSchema = z.object({
  days: z.array(z.int().min(0).max(6)).min(1),
  fromMinute: minuteOfDay,
  toMinute: minuteOfDay,
  limit: z.union([z.int().positive(), z.literal('pause'), z.null()]),
});
export type TimetableRule = z.infer<typeof timetableRuleSchema>;

export const settingsSchema = z.object({
  language: z.enum(['system', 'en', 'ru']),
  theme: z.enum(['system', 'light', 'dark']),
  connectionId: z.string().nullable(),
  /** Where drops go. Nothing is sent while it is `null`. */
  destination: destinationSchema.nullable(),
  /** Public places that the user has agreed to upload to. */
  approvedPublic: z.array(destinationSchema),
  imagePresets: z.array(z.object({ destination: destinationSchema, image: imageOptionsSchema })),
  /** Pause all. */
  paused: z.boolean(),
  /** Bytes per second for the whole queue, outside the timetable's rules. */
  limit: z.int().positive().nullable(),
  /** The first rule that covers the present moment wins. */
  timetable: z.array(timetableRuleSchema).max(50),
  link: linkOptionsSchema,
  linkFormat: z.enum(LINK_FORMATS),
  copyLinkWhenDone: z.boolean(),
  notifications: z.boolean(),
  closeToTray: z.boolean(),
  startAtLogin: z.boolean(),
});
export type Settings = z.infer<typeof settingsSchema>;

export const TOKEN_STORAGES = ['keychain', 'file', 'memory'] as const;
export type TokenStorage = (typeof TOKEN_STORAGES)[number];

/** A saved server as the window sees it: never with its token. */
export interface Connection {
  id: string;
  label: string;
  address: string;
  builtIn: boolean;
  tokenStorage: TokenStorage;
  /** The last successful check. */
  check: BucketCheck | null;
  problem: Problem | null;
}

export interface Watch {
  id: string;
  path: string;
  destination: z.infer<typeof destinationSchema>;
  exclude: string[];
  image: z.infer<typeof imageOptionsSchema> | null;
  problem: Problem | null;
}
