import { startRelay } from '../relay.ts';
import { announce } from './announce.ts';

const [serverPort, model] = process.argv.slice(2) as [string, string];
const relay = await startRelay(Number(serverPort), JSON.parse(model));
announce({ port: relay.port }, () => relay.traffic());
