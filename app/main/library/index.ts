export type { BucketCheck, ImageOptions, Processing, StoredFile } from '../../shared/entities.ts';
export { StreamCutError } from '../pipeline/stream-source.ts';
export {
  ApiError,
  ConflictError,
  FileChangedError,
  ForbiddenError,
  NotFoundError,
  PayloadTooLargeError,
  S5wError,
  ServerError,
  StreamSizeError,
  TransportError,
  UnauthorizedError,
  UploadInterruptedError,
  UploadUnconfirmedError,
  ValidationError,
} from '../s5w/errors.ts';
export type { Logger } from '../s5w/logger.ts';
export { UploadSession } from '../s5w/upload-session.ts';
export { ATTEMPTS } from './chunked-upload.ts';
export { S5wClient } from './client.ts';
export { SINGLE_REQUEST_LIMIT } from './options.ts';
export type { Abortable, Place, ProgressOptions, S5wConfig, StartOptions, UploadOptions } from './options.ts';
