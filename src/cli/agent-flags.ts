import { existsSync, readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import * as z from 'zod';
import { readJsonFile } from '../device/config/json-file.ts';
import { AgentSettings, Effort, Grant, Mode } from '../protocol/agent.ts';
import { codeOf, Failure } from '../protocol/failure.ts';
import { KNOWN_HARNESSES } from '../protocol/harnesses.ts';
import { ModelId } from '../protocol/lanes.ts';
import { describeIssue } from '../protocol/problems.ts';
import { collect, type JsonFlag, jsonOption, parseList } from './help.ts';

/** `false` comes from a --no- flag, and clears the setting. */
export interface AgentFlags extends JsonFlag {
  name?: string;
  harness?: string;
  model?: string | false;
  effort?: string | false;
  mode?: string;
  cwd?: string | false;
  tools?: string[];
  grant?: string[] | false;
  verify?: string[] | false;
  mcp?: string | false;
  device?: string;
  pool?: string[] | false;
  charter?: string;
  charterFile?: string;
  allowBroadRoot?: true;
  ownerOnly?: boolean;
}

export function withAgentFlags(command: Command): Command {
  return command
    .option('--harness <H[:MODEL][,...]>', `harnesses in order of preference: ${KNOWN_HARNESSES.join(', ')}`)
    .option('--model <M>', "the first harness's model; without --harness, it picks the harness that offers it")
    .addOption(new Option('--effort <E>', 'reasoning effort').choices(Effort.options))
    .addOption(
      new Option(
        '--mode <M>',
        'assistant has only the hub tools, custom also those of --tools, coding all, in its folder',
      ).choices(Mode.options),
    )
    .option('--cwd <DIR>', "the agent's folder; on this device it is also allowed")
    .option('--allow-broad-root', 'accept /, your home folder or one of its parents as --cwd')
    .option('--owner-only', 'let only you ask it')
    .option('--tools <T[,T...]>', 'for custom: such as Read,Grep,mcp__SERVER', parseList)
    .option('--grant <G[,G...]>', `narrow the mode to: ${Grant.options.join(', ')}`, (text) =>
      parseList(text.toLowerCase()),
    )
    .option('--verify <CMD>', 'a command that the verify grant allows; may be repeated', collect)
    .option('--mcp <FILE>', 'its MCP servers, from a file in the usual {"mcpServers": {...}} form')
    .option('--device <LABEL>', 'where it runs')
    .option('--pool <LABEL[,LABEL...]>', 'further devices that may take a turn that has not started', parseList)
    .option('--charter <TEXT>', 'standing instructions')
    .addOption(new Option('--charter-file <FILE>', 'read the charter from a file').conflicts('charter'))
    .addOption(jsonOption('print the agent'));
}

const Settings = AgentSettings.extend({ model: ModelId.nullable(), pool: z.array(z.string()) });

/** The settings that these flags name. A bad value is wrong usage, and is caught before anything is changed. */
export function settingsOf(flags: AgentFlags): Partial<z.infer<typeof Settings>> {
  const cleared = <T>(value: T | false | undefined) => (value === false ? null : value);
  const servers = flags.mcp ? readServers(flags.mcp) : undefined;
  const parsed = Settings.partial().safeParse({
    name: flags.name,
    harnesses: flags.harness?.split(',').map(choiceOf),
    model: cleared(flags.model),
    pool: flags.pool === false ? [] : flags.pool,
    effort: cleared(flags.effort),
    mode: flags.mode,
    cwd: cleared(flags.cwd),
    ownerOnly: flags.ownerOnly,
    tools: flags.tools,
    grants: cleared(flags.grant),
    verify: flags.verify === false ? [] : flags.verify,
    mcpServers: flags.mcp === false ? [] : (servers ?? flags.mcp),
    charter: flags.charterFile === undefined ? flags.charter : readCharter(flags.charterFile),
  });
  if (parsed.data?.harnesses?.[0]?.model && flags.model !== undefined) {
    throw new Failure('usage', "Name the first harness's model once: in --harness, or with --model.");
  }
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = String(issue?.path[0]);
  if (field === 'harnesses') {
    const names = `${KNOWN_HARNESSES.join(', ')}, or an ACP command of the device's`;
    throw new Failure(
      'usage',
      `--harness takes up to 8 of HARNESS or HARNESS:MODEL, with commas and each harness once: ${names}.`,
    );
  }
  if (field === 'grants') throw new Failure('usage', `--grant takes ${Grant.options.join(', ')}.`);
  if (issue && field === 'mcpServers') {
    const path = issue.path.map((key, depth) => (depth === 1 ? (servers?.[Number(key)]?.name ?? key) : key));
    throw new Failure('usage', `${flags.mcp}: ${describeIssue({ ...issue, path }, field)}.`);
  }
  const subject = field === 'name' ? `The name "${flags.name}"` : `--${field}:`;
  throw new Failure('usage', `${subject} ${issue?.message}. See \`gangway agent add --help\`.`);
}

/** A model's name may hold colons too. */
function choiceOf(text: string): { harness: string; model: string | null } {
  const [harness = '', ...model] = text.split(':');
  return { harness, model: model.length > 0 ? model.join(':') : null };
}

function readCharter(path: string): string {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Failure('file', `Cannot read ${path} (${codeOf(error)}). Give --charter-file a text file in UTF-8.`);
  }
  if (text.includes('\0')) throw new Failure('file', `${path} holds a NUL character. Save it as text in UTF-8.`);
  if (!text.trim()) throw new Failure('file', `${path} is empty. To take a charter away, give --charter "".`);
  return text.replace(/\r\n?/g, '\n').trim();
}

const ServersFile = z.object({ mcpServers: z.record(z.string(), z.looseObject({})) });

function readServers(path: string): { name: string }[] {
  if (!existsSync(path)) throw new Failure('file', `${path} does not exist. Give --mcp a JSON file.`);
  return Object.entries(readJsonFile(path, ServersFile).mcpServers).map(([name, server]) => ({
    ...server,
    name,
    type: 'url' in server ? 'http' : 'stdio',
  }));
}
