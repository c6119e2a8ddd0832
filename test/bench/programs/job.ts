import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const [directory, folderName] = process.argv.slice(2) as [string, string];

export const url = process.env.S5W_URL!;
export const token = process.env.S5W_TOKEN!;
export const folder = folderName;
export const files = readdirSync(directory).map((name) => ({ name, path: join(directory, name) }));
