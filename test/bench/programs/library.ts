import type * as Library from '../../../app/main/library/index.ts';
import { files, folder, token, url } from './job.ts';

const built = new URL('../../../out/library/index.js', import.meta.url);
const { S5wClient }: typeof Library = await import(built.href);

const s5w = new S5wClient({ url, token });
for (const { path } of files) await s5w.upload(path, { folder });
