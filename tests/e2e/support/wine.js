// A Wine prefix of the test's own, with its own services, processes and C: drive.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { atExit } from './cleanup.js';
import { root, tempDir } from './files.js';
import { isFree } from './ports.js';
import { run, start } from './processes.js';
import { waitFor } from './wait.js';

export class Wine {
  static async create() {
    const wine = new Wine(tempDir());
    atExit(() => wine.close());
    await wine.#boot();
    return wine;
  }

  async #boot() {
    const made = await run(join(root, 'tests/runner/wine-prefix.sh'), [this.prefix], { seconds: 300 });
    assert.equal(made.code, 0, made.stderr);
  }

  /**
   * Call it once the port's program is killed. Now and then Wine's server goes on listening for a dead process, and only
   * restarting the prefix ends that.
   */
  async release(port) {
    if (await waitFor('the port', () => isFree(port), { seconds: 5 }).catch(() => false)) return;
    this.close();
    await this.#boot();
    assert.ok(await isFree(port), `port ${port} is held by something other than Wine`);
  }

  constructor(prefix) {
    this.prefix = prefix;
    this.env = { WINEPREFIX: prefix, WINEDEBUG: '-all', WINEDLLOVERRIDES: 'mscoree,mshtml=', DISPLAY: '' };
  }

  /** How Windows programs spell an absolute path of this machine. */
  path(local) {
    return `Z:${local.replaceAll('/', '\\')}`;
  }

  /** Where a file of drive C: is on this machine. */
  driveC(...parts) {
    return join(this.prefix, 'drive_c', ...parts);
  }

  start(program, args = [], options = {}) {
    return start('wine', [program, ...args], { ...options, env: { ...this.env, ...options.env } });
  }

  run(program, args, options) {
    return this.start(program, args, options).wait(options?.seconds);
  }

  /** The host's ids for this prefix's processes whose command line holds `text`. */
  pids(text) {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .filter((pid) => procFile(pid, 'cmdline').includes(text))
      .filter((pid) => procFile(pid, 'environ').split('\0').includes(`WINEPREFIX=${this.prefix}`))
      .map(Number);
  }

  /** Ends every process of this prefix, and no other. */
  close() {
    for (const action of ['--kill', '--wait']) {
      spawnSync('wineserver', [action], { env: { ...process.env, ...this.env }, stdio: 'ignore' });
    }
  }
}

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return ''; // It has ended, or is another user's.
  }
}
