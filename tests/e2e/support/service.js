// counterd.exe as a Windows service in a Wine prefix, with its default data directory.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from './client.js';
import { readToken } from './counterd.js';
import { windowsBinary } from './files.js';
import { freePort } from './ports.js';
import { waitFor } from './wait.js';
import { Wine } from './wine.js';

export const installedPath = 'C:\\Program Files\\counterd\\counterd.exe';

export class Service extends Client {
  /** A new prefix that holds the executable alone, and no service yet. */
  static async prepare() {
    const wine = await Wine.create();
    mkdirSync(wine.driveC('Program Files', 'counterd'));
    copyFileSync(windowsBinary, wine.driveC('Program Files', 'counterd', 'counterd.exe'));
    return new Service(wine, await freePort());
  }

  constructor(wine, port) {
    super(`http://127.0.0.1:${port}`);
    this.wine = wine;
    this.port = port;
    this.dataDir = wine.driveC('ProgramData', 'counterd');
  }

  /** Throws if sc.exe fails. */
  async sc(verb, ...args) {
    const { code, stdout, stderr } = await this.wine.run('sc.exe', [verb, 'counterd', ...args]);
    assert.equal(code, 0, `sc.exe ${verb}: ${stdout}${stderr}`);
  }

  /** `{state, exitCode, specificCode}`, or undefined if there is no such service. */
  async status() {
    const { stdout } = await this.wine.run('sc.exe', ['query', 'counterd']);
    const state = /STATE\s+: \d+\s+(\w+)/.exec(stdout)?.[1];
    const code = (kind) => Number(new RegExp(`${kind}_EXIT_CODE\\s+: (\\d+)`).exec(stdout)[1]);
    return state && { state, exitCode: code('WIN32'), specificCode: code('SERVICE') };
  }

  waitForState(state) {
    return waitFor(`the service to be ${state}`, async () => {
      const status = await this.status();
      assert.equal(status?.state, state);
      return status;
    });
  }

  create(flags = '') {
    return this.sc('create', 'binPath=', `"${installedPath}" run --listen 127.0.0.1:${this.port} ${flags}`.trimEnd());
  }

  /** A deleted service stays until its last handle is closed. */
  waitUntilGone() {
    return waitFor('the service to go', async () => (await this.status()) === undefined);
  }

  async delete() {
    await this.sc('delete');
    await this.waitUntilGone();
  }

  /** Returns once it answers. */
  async start() {
    await this.sc('start');
    await this.waitForState('RUNNING');
    const giveUp = () => this.#pids().length === 0 && `it ended\n${this.log()}`;
    await waitFor('the service to listen', () => this.request('/version'), { giveUp });
    this.token = readToken(this.dataDir);
  }

  /** Returns the last status. */
  async stop() {
    await this.sc('stop');
    await this.#ended();
    return this.waitForState('STOPPED');
  }

  /** Wine's service manager goes on calling it RUNNING, but will start it again. */
  async kill() {
    const pids = this.#pids();
    assert.notEqual(pids.length, 0, 'the service has no process');
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await this.#ended();
    await this.wine.release(this.port);
  }

  log() {
    return readFileSync(join(this.dataDir, 'counterd.log'), 'utf8');
  }

  #pids() {
    return this.wine.pids(installedPath);
  }

  #ended() {
    return waitFor("the service's process to end", () => this.#pids().length === 0);
  }
}
