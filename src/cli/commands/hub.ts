import type { Command } from 'commander';
import { examples } from '../help.ts';
import { defineHubCommand } from '../run/command.ts';
import { defineRetention } from '../run/retention.ts';

export function define(command: Command): void {
  defineHubCommand(command, ['hub'])
    .description('run a hub alone, for devices to pair with')
    .addHelpText(
      'after',
      examples('gangway hub --public-url https://gangway.example.com', 'gangway hub --host 0.0.0.0 --daemon'),
    );
  defineRetention(command.enablePositionalOptions().command('retention'));
}
