import { Argument, Command, type Option } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { causeOf, problemIn } from './causes.ts';
import { EXIT, stateDirectory, stopSignal, UsageError, type Context, type Installation } from './context.ts';
import {
  adding,
  allowHttp,
  eachNonEmpty,
  flag,
  linkTerms,
  nonEmpty,
  port,
  publicRoot,
  sending,
} from './flags.ts';
import { Output } from './output.ts';
import { parseSize, wholeNumber } from './quantities.ts';

interface Subcommand {
  summary: string;
  argument?: Argument;
  options: Option[];
  /** Its standard output holds one line per file and nothing else. */
  uploads?: true;
  /** Each command loads only its own code: the two servers alone take longer to load than a small upload takes. */
  load(): Promise<(context: Context, ...values: never[]) => Promise<number>>;
}

function targets(): Argument {
  return new Argument('[upload...]', 'numbers from s5w queue, or local paths').argParser(eachNonEmpty);
}

const SUBCOMMANDS: Record<string, Subcommand> = {
  upload: {
    summary: 'upload files, folders or standard input',
    argument: new Argument('<path...>', 'files and folders, or - for standard input').argParser(eachNonEmpty),
    options: [
      flag('--name <name>', 'store a single file or standard input under this name'),
      flag('--size <bytes>', 'the exact size of standard input', parseSize),
      flag('-n, --dry-run', 'say what would be sent, skipped and renamed, and change nothing'),
      ...adding(),
    ],
    uploads: true,
    load: async () => (await import('./commands/upload.ts')).upload,
  },
  watch: {
    summary: 'upload what is in a local folder and what appears there, until stopped',
    argument: new Argument('<dir>', 'the local folder').argParser(nonEmpty),
    options: adding().filter(({ long }) => long !== '--give-up-after'),
    uploads: true,
    load: async () => (await import('./commands/watch.ts')).watch,
  },
  resume: {
    summary: 'finish whatever is unfinished',
    options: [flag('--accept-public', 'go on although a folder has turned public'), ...sending()],
    uploads: true,
    load: async () => (await import('./commands/resume.ts')).resume,
  },
  queue: {
    summary: 'list the unfinished and failed uploads',
    options: [flag('--all', 'list the finished ones too')],
    load: async () => (await import('./commands/queue.ts')).queue,
  },
  retry: {
    summary: 'try failed uploads again, and settle unconfirmed ones',
    argument: targets(),
    options: [
      flag('--all', 'all that s5w queue lists; the same as naming none'),
      flag('--mark-done', 'unconfirmed: you have seen the file in the folder').conflicts('sendOriginal'),
      flag('--upload-again', 'unconfirmed: send it again, at the risk of a second copy').conflicts(
        'markDone',
      ),
      flag('--send-original', 'refused images: send them unprocessed').conflicts('uploadAgain'),
      ...sending(),
    ],
    uploads: true,
    load: async () => (await import('./commands/retry.ts')).retry,
  },
  cancel: {
    summary: 'drop uploads from the queue, and free their space on the server',
    argument: targets(),
    options: [
      flag('--all', 'all that s5w queue lists'),
      flag('--delete', 'delete a file that the server made all the same, or a reported second copy'),
      allowHttp(),
    ],
    load: async () => (await import('./commands/cancel.ts')).cancel,
  },
  ls: {
    summary: "list the server's folders, or the files in one",
    argument: new Argument('[folder]', 'list its files'),
    options: [
      flag('-f, --folder <name>', 'the same as the argument'),
      publicRoot('list the files in the bucket root'),
      flag('--search <text>', 'only names that contain this'),
      flag('--sort <key>', 'the order of files (usually name)').choices(['name', 'created', 'size', 'type']),
      flag('-r, --reverse', 'the last, newest or largest file first'),
      allowHttp(),
    ],
    load: async () => (await import('./commands/ls.ts')).ls,
  },
  link: {
    summary: 'print links to files that are on the server',
    argument: new Argument('<file-id...>', 'ids from s5w ls').argParser(eachNonEmpty),
    options: [...linkTerms(), allowHttp()],
    load: async () => (await import('./commands/link.ts')).link,
  },
  revoke: {
    summary: 'end a signed link',
    argument: new Argument('<link-id>', 'the number printed with the link').argParser(
      wholeNumber(1, Number.MAX_SAFE_INTEGER),
    ),
    options: [allowHttp()],
    load: async () => (await import('./commands/link.ts')).revoke,
  },
  login: {
    summary: 'check and save the address and the token',
    argument: new Argument('[address]', 'such as https://files.example.com'),
    options: [
      flag('--token-stdin', 'read the token from standard input even though S5W_TOKEN is set'),
      flag('--token <token>', 'refused with a reason').hideHelp(),
      allowHttp(),
    ],
    load: async () => (await import('./commands/login.ts')).login,
  },
  logout: {
    summary: 'forget the saved address and token',
    options: [],
    load: async () => (await import('./commands/login.ts')).logout,
  },
  serve: {
    summary: 'run the built-in S5W-compatible server on this machine',
    options: [
      port('9090, or any free one if that is taken'),
      flag('--dir <path>', 'where it keeps its files (usually in the state folder)', nonEmpty),
      flag('--token <token>', 'the token that it accepts (usually a random one, which it keeps)', nonEmpty),
      flag('--quota <size>', "the bucket's quota, such as 10G", parseSize),
    ],
    load: async () => (await import('./commands/serve.ts')).serve,
  },
  ui: {
    summary: 'serve the window to a browser on this machine',
    options: [port('any free one'), allowHttp()],
    load: async () => (await import('./commands/ui.ts')).ui,
  },
};

const EPILOGUE = `
Examples:
  s5w login https://files.example.com
  s5w upload screenshot.png --folder shots --create-folder --link
  s5w upload ~/Documents --folder backup --exclude '*.iso' --limit 2M

S5W_URL, S5W_TOKEN and S5W_STATE_DIR override the saved settings.`;

async function execute(subcommand: Subcommand, context: Context, values: unknown[]): Promise<number> {
  const { output, signal } = context;
  try {
    return await (
      await subcommand.load()
    )(context, ...(values as never[]));
  } catch (error) {
    if (signal.aborted) return signal.reason as number;
    if (error instanceof UsageError) {
      output.note(error.message);
      return EXIT.usage;
    }
    const cause = causeOf(problemIn(error));
    if (!subcommand.uploads) output.result(cause, undefined);
    output.note(cause.error);
    return EXIT.incomplete;
  }
}

export function buildProgram(installation: Installation): Command {
  const program = new Command('s5w')
    .description('Upload files to an S5W server: each one once and whole, whatever goes wrong.')
    .version(manifest.version)
    .option('--json', 'print JSON lines on standard output')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 's5w:')) })
    .addHelpText('after', EPILOGUE)
    .exitOverride();
  for (const [name, subcommand] of Object.entries(SUBCOMMANDS)) {
    const command = program.command(name).description(subcommand.summary);
    if (subcommand.argument) command.addArgument(subcommand.argument);
    for (const option of subcommand.options) command.addOption(option);
    command.action(async (...values: unknown[]) => {
      const output = new Output(program.opts().json === true);
      const context = { ...installation, output, stateDirectory: stateDirectory(), signal: stopSignal() };
      const status = await execute(subcommand, context, values);
      if (status !== EXIT.ok) process.exitCode = status;
    });
  }
  return program;
}
