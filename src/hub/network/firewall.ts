import type { Firewall } from '../../protocol/network.ts';

interface Exposure {
  platform: string;
  port: number;
  loopback: boolean;
  proxied: boolean;
  discovery: boolean;
}

const DEVICES = 'A device needs no inbound port: it only connects out to the hub.';

export function firewallFor(exposure: Exposure): Firewall {
  const { port, loopback, proxied } = exposure;
  if (proxied) {
    const hop = loopback ? 'needs no rule' : 'is plain HTTP, so let only the proxy reach it';
    return {
      advice: `Open the HTTPS port of the proxy in front of the hub. Port ${port} ${hop}. ${DEVICES}`,
      rules: [],
    };
  }
  const rules = rulesFor(exposure);
  const reach = loopback
    ? `The hub listens on loopback only, so no other computer can reach it. To open it, restart it with \`--host 0.0.0.0\`, then let TCP port ${port} in on its computer.`
    : `Let TCP port ${port} in on the hub's computer${exposure.discovery ? ', and UDP port 5353 if it is to be found by mDNS' : ''}.`;
  return { advice: `${reach} ${DEVICES}`, rules };
}

function rulesFor({ platform, port, discovery }: Exposure): Firewall['rules'] {
  const ports = [{ number: port, protocol: 'tcp' }, ...(discovery ? [{ number: 5353, protocol: 'udp' }] : [])];
  if (platform === 'darwin') {
    // Its firewall admits programs, not ports.
    const commands = ['add', 'unblockapp'].map(
      (verb) => `sudo /usr/libexec/ApplicationFirewall/socketfilterfw --${verb} "$(node -p process.execPath)"`,
    );
    return [{ tool: 'macOS firewall', commands }];
  }
  if (platform === 'win32') {
    const commands = ports.map(
      ({ number, protocol }) =>
        `New-NetFirewallRule -DisplayName "Gangway ${protocol}" -Direction Inbound -Protocol ${protocol.toUpperCase()} -LocalPort ${number} -Profile Private,Domain -Action Allow`,
    );
    return [{ tool: 'PowerShell, as administrator', commands }];
  }
  if (platform !== 'linux') return [];
  const names = ports.map(({ number, protocol }) => `${number}/${protocol}`);
  const added = names.map((name) => `--add-port=${name}`).join(' ');
  return [
    { tool: 'ufw', commands: names.map((name) => `sudo ufw allow ${name}`) },
    { tool: 'firewalld', commands: [`sudo firewall-cmd --permanent ${added}`, 'sudo firewall-cmd --reload'] },
  ];
}
