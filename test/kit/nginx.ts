import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './postgres.ts';
import { end, run } from './stack-process.ts';

const SITE = join(import.meta.dirname, '../../deploy/nginx.conf');

/** Real nginx on loopback, in front of these hubs, with the settings that we ship but for TLS. */
export async function startNginx(hubUrls: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-nginx-'));
  const port = await freePort();
  const site = readFileSync(SITE, 'utf8')
    .replace(/(?:\s*server 127\S+( .*;))+/, (_, flags) =>
      hubUrls.map((url) => `\nserver ${new URL(url).host}${flags}`).join(''),
    )
    .replace(/^\s*(listen|ssl_\w+|http2) .*;$/gm, '')
    .replace('server_name', `listen 127.0.0.1:${port}; server_name`);
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = 'daemon off; master_process off; pid pid; events {}';
  writeFileSync(join(folder, 'nginx.conf'), `${main} http { access_log off; ${paths.join(' ')}\n${site}}`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = run(['nginx', '-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { env, cwd: folder });
  const url = `http://127.0.0.1:${port}`;
  const died = nginx.then(({ stderr }) => Promise.reject(new Error(`nginx has ended: ${stderr}`)));
  const answers = () => fetch(url, { method: 'HEAD' }).catch(() => undefined);
  while (!(await Promise.race([answers(), died]))) await sleep(20);
  return {
    url,
    async close() {
      await end(nginx);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
