import * as z from 'zod';
import { Refusal } from './refusal.ts';

function text(minimum: number, maximum: number): z.ZodString {
  return z.string().refine((value) => {
    const codePoints = Array.from(value).length;
    return codePoints >= minimum && codePoints <= maximum;
  }, `must have ${minimum} to ${maximum} characters`);
}

/** Forms and queries carry numbers as text. */
function integer(minimum: number, maximum = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value),
    z.int().min(minimum).max(maximum),
  );
}

const folder = text(0, 100).nullish();
const imageFields = z.object({
  format: z.enum(['ORIGINAL', 'WEBP', 'JPEG', 'PNG', 'AVIF']).default('ORIGINAL'),
  quality: integer(1, 100).optional(),
  maxWidth: integer(16, 10_000).optional(),
  maxHeight: integer(16, 10_000).optional(),
});

export function wantsImageWork(fields: z.infer<typeof imageFields>): boolean {
  return (
    fields.format !== 'ORIGINAL' || (fields.quality ?? fields.maxWidth ?? fields.maxHeight) !== undefined
  );
}

export const newFile = imageFields.extend({ folder, name: text(0, 255).optional() });
export const filePlace = z.object({ folder, name: text(1, 255) });
export const newUpload = imageFields.extend({
  folder,
  name: text(1, 255),
  size: integer(1),
  sha256: z.string().length(64).toLowerCase().nullish(),
});
export const folderFields = z.object({
  name: text(1, 100).regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]*$/u,
    'may contain letters, digits, space, dot, underscore, dash',
  ),
  public: z.boolean().default(false),
  retention: integer(0, 6).default(0),
});
export const newLink = z.object({
  ttl: integer(1, 2_592_000).default(3600),
  disposition: integer(0, 1).default(0),
  maxDownloads: integer(1, 1000).nullish(),
  revocable: z.boolean().default(false),
  note: text(0, 255).nullish(),
});
export const pageQuery = z.object({
  page: integer(1, 2 ** 31).default(1),
  limit: integer(1, 100).default(25),
  search: text(0, 100).optional(),
});
export const fileQuery = pageQuery.extend({
  folder,
  sort: z.enum(['created', 'name', 'type', 'size']).default('created'),
  dir: z.enum(['asc', 'desc']).default('desc'),
});
export const uploadId = z.object({ id: z.guid().toLowerCase() });
export const linkId = z.object({ id: integer(1) });

export type NewUpload = z.infer<typeof newUpload>;
export type FolderFields = z.infer<typeof folderFields>;
export type NewLink = z.infer<typeof newLink>;
export type FileQuery = z.infer<typeof fileQuery>;

export function validate<Fields>(shape: z.ZodType<Fields>, input: unknown): Fields {
  const result = shape.safeParse(input ?? {});
  if (result.success) return result.data;
  const errors: Record<string, string[]> = {};
  for (const { path, message } of result.error.issues)
    (errors[String(path[0] ?? 'body')] ??= []).push(message);
  throw new Refusal(422, 'Validation failed', errors);
}
