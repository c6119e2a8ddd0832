import * as z from 'zod/mini';
import { refusalError, TransportError } from './errors.ts';
import type { HttpResponse } from './transport.ts';

// Only the fields that decisions rest on are checked, since the server adds fields in minor versions.
export const fileAnswer = z.object({
  id: z.string(),
  name: z.string(),
  content: z.object({ size: z.number(), hash: z.string() }),
});
export const sessionAnswer = z.object({
  id: z.string(),
  size: z.number(),
  offset: z.number(),
  chunkSize: z.number(),
  file: z.nullish(fileAnswer),
});
export const checkAnswer = z.object({
  bucket: z.object({ id: z.string(), name: z.string() }),
  access: z.object({ id: z.number() }),
  bytes: z.object({ free: z.number() }),
});
export const folderAnswer = z.object({ name: z.string(), public: z.boolean() });
export const linkAnswer = z.object({ url: z.string() });
export const linksAnswer = z.array(linkAnswer);
const meta = z.object({ total: z.number(), pages: z.number() });
export const filePageAnswer = z.object({ meta, data: z.array(fileAnswer) });
export const folderPageAnswer = z.object({ meta, data: z.array(folderAnswer) });
export const noAnswer = z.undefined();

const refusalAnswer = z.object({
  message: z.string(),
  errors: z.catch(z.optional(z.record(z.string(), z.array(z.string()))), undefined),
});

export type AnswerShape = z.ZodMiniType;

function parseJson(text: string): unknown {
  try {
    return text === '' ? undefined : JSON.parse(text);
  } catch {
    return null;
  }
}

/** Gives the answer's JSON, or throws the refusal that it stands for. */
export function readAnswer(response: HttpResponse, shape: AnswerShape, host: string): unknown {
  const { status, headers } = response;
  const json = parseJson(response.text);
  if (status >= 400) {
    const refusal = refusalAnswer.safeParse(json).data;
    throw refusalError({
      host,
      status,
      message: refusal?.message ?? `HTTP ${status}`,
      fromS5w: refusal !== undefined,
      fieldErrors: refusal?.errors,
      retryAfter: headers['retry-after']?.toString(),
    });
  }
  if (status < 300 && shape.safeParse(json).success) return json;
  throw new TransportError(`${host} did not answer as an S5W server (HTTP ${status})`, {
    failure: 'not-s5w',
    host,
    mayHaveArrived: true,
  });
}
