import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { type HubAddress, type Outgoing, readAnswer, requestHub } from '../home/hub-http.ts';
import { chosenWorkspace, readLogin } from '../home/login.ts';
import type { Home } from '../home/paths.ts';
import { type Call, createCall, WORKSPACE_HEADER } from '../protocol/client.ts';
import { Failure } from '../protocol/failure.ts';
import { send } from './control/send.ts';

export interface HubClient {
  call: Call;
  /** It acts for whoever ran `gangway login`, and not for the owner of this home's hub. */
  isRemote: boolean;
  /** For uploads and event streams. Rejects with an `unreachable` Failure if no answer comes. */
  open(request: Outgoing): Promise<IncomingMessage>;
  /** The id of the device that runs from this home, if one does. */
  localDevice(): Promise<string | null>;
}

export function callAt(address: HubAddress): Call {
  return createCall(async (outgoing) => readAnswer(await requestHub(address, outgoing)));
}

/** A client of the hub that `gangway login` signed in to, or else of this home's own, acting as its owner. */
export async function connectHub(home: Home): Promise<HubClient> {
  const login = readLogin(home);
  const workspace = chosenWorkspace(home, process.env);
  const headers = workspace ? { [WORKSPACE_HEADER]: encodeURIComponent(workspace) } : undefined;
  // Only the running process may say where the hub is: the token must not go to whatever has its old port.
  async function locate(): Promise<HubAddress> {
    if (login) return login;
    const hub = (await send(home, 'hub', 'status'))?.hub;
    if (!hub) throw new Failure('unreachable', await whyNoHub(home));
    return { ...hub.local, token: readFileSync(home.ownerToken, 'utf8').trim() };
  }
  let known: HubAddress | null = await locate();

  const open: HubClient['open'] = async (outgoing) => {
    const address = known ?? (await locate());
    // After any failure the hub is looked for again: it may be back on another port.
    known = null;
    const response = await requestHub(address, { ...outgoing, headers: { ...headers, ...outgoing.headers } });
    known = address;
    return response.on('error', () => {
      known = null;
    });
  };

  return {
    open,
    isRemote: !!login,
    call: createCall(async (outgoing) => readAnswer(await open(outgoing))),
    localDevice: async () => (await send(home, 'device', 'status'))?.device?.id ?? null,
  };
}

async function whyNoHub(home: Home): Promise<string> {
  const pairing = existsSync(home.pairing) && (await import('../device/pairing.ts')).readPairing(home);
  if (!pairing) {
    return `Gangway is not running from ${home.root}. Start it with \`gangway up\`, or sign in to a hub with \`gangway login --url U\`.`;
  }
  const login = `gangway login --url ${pairing.url}${pairing.pin ? ` --pin ${pairing.pin}` : ''}`;
  if (existsSync(home.ownerToken)) {
    return `No hub runs from ${home.root}. Sign in to this device's hub with \`${login}\`, or start this home's own with \`gangway hub\`.`;
  }
  return `This computer is only a device. Sign in to its hub first: \`${login}\`. The hub's owner sets a password for that with \`gangway member password\`, on its computer.`;
}
