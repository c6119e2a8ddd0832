import { InvalidArgumentError, Option } from 'commander';
import { parseDuration, parseRate, wholeNumber } from './quantities.ts';

const THIRTY_DAYS = 2_592_000;
const imageSide = wholeNumber(16, 10_000);

export function nonEmpty(text: string): string {
  // An unset variable in a script must not come to mean the current folder.
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

export function eachNonEmpty(text: string, earlier: string[] = []): string[] {
  earlier.push(nonEmpty(text));
  return earlier;
}

export function flag<Value>(
  spelling: string,
  help: string,
  parse?: (text: string, earlier: Value) => Value,
): Option {
  const option = new Option(spelling, help);
  return parse ? option.argParser(parse) : option;
}

function inGroup(title: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(title));
}

function imageFormat(text: string): string {
  const format = text.toUpperCase().replace(/^\./, '').replace('JPG', 'JPEG');
  if (!['WEBP', 'JPEG', 'PNG', 'AVIF', 'ORIGINAL'].includes(format))
    throw new InvalidArgumentError('Give webp, jpeg, png, avif or original.');
  return format;
}

function linkLifetime(text: string): number {
  const seconds = Math.ceil(parseDuration(text));
  if (seconds > THIRTY_DAYS) throw new InvalidArgumentError('A link lasts 30 days at most.');
  return seconds;
}

export function port(usual: string): Option {
  return flag('--port <number>', `the port on 127.0.0.1 (usually ${usual})`, wholeNumber(0, 65_535));
}

export function allowHttp(): Option {
  return flag('--allow-http', 'accept plain HTTP to a host beyond the local network');
}

export function publicRoot(help: string): Option {
  return flag('--public-root', help).conflicts(['folder', 'createFolder']);
}

export function sending(): Option[] {
  return inGroup('Sending:', [
    flag('--limit <rate>', 'limit the bandwidth; 2M is 2 MiB/s', parseRate),
    flag('--give-up-after <time>', 'stop after this long without progress (usually 10m)', parseDuration),
    flag('-q, --quiet', 'print only links and what went wrong'),
    allowHttp(),
  ]);
}

export function linkTerms(): Option[] {
  return inGroup('Links:', [
    flag('--link-expires <time>', 'how long a signed link lasts (usually 7d, at most 30d)', linkLifetime),
    flag('--link-downloads <count>', 'how often a signed link can be used', wholeNumber(1, 1000)),
    flag('--link-format <format>', 'how links are written').choices(['text', 'markdown', 'html']),
  ]).map((option) => option.implies({ link: true }));
}

/** What `upload` and `watch` share. */
export function adding(): Option[] {
  return [
    ...inGroup('Destination:', [
      flag('-f, --folder <name>', 'the folder on the server'),
      flag('--create-folder', 'make the folder, private, if it does not exist'),
      publicRoot('upload to the bucket root, which anyone can read'),
    ]),
    flag('--exclude <pattern>', 'leave out matching files and folders; can be repeated', eachNonEmpty),
    ...inGroup('Links:', [flag('--link', 'print a link to each file')]),
    ...linkTerms(),
    ...inGroup('Images:', [
      flag('--image-format <format>', 'convert to webp, jpeg, png or avif', imageFormat),
      flag('--quality <1-100>', 'the quality of the result', wholeNumber(1, 100)),
      flag('--max-width <pixels>', 'shrink wider images', imageSide),
      flag('--max-height <pixels>', 'shrink taller images', imageSide),
    ]),
    ...sending(),
  ];
}
