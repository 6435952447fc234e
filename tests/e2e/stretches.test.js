// Who did it, and handing it over: under Wine, on the simulator's saved traces, and on a real trace.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import {
  counterd, needsCorpus, root, startCounterd, startSimulated, tempDir, tempFile, tracePath, viewCounterd, waitFor, Wine,
} from './support/index.js';

async function top(...args) {
  const { code, stdout, stderr } = await counterd(['top', ...args]);
  assert.equal(code, 0, stderr);
  return args.includes('--json') ? JSON.parse(stdout).data : stdout;
}

async function viewBundle(server, parameters) {
  const reply = await server.request(`/api/v1/bundle?${new URLSearchParams(parameters)}`);
  assert.equal(reply.status, 200, reply.text);
  return viewCounterd(tempFile('night.db', reply.bytes));
}

async function printedToken(viewer) {
  return waitFor('the token', () => /this token: (\S+)/.exec(viewer.child.stderr)?.[1]);
}

test('under Wine, a burst is found and handed over after its process has exited', async () => {
  const wine = await Wine.create();
  const server = await startCounterd({ wine });
  const stopFile = join(tempDir(), 'stop');
  const burner = wine.start(join(root, 'build/windows/tests/e2e/burner.exe'), [wine.path(stopFile)]);
  const isBurner = ({ process }) => process === 'burner';
  await waitFor('the burst', async () => (await server.api('top')).groups.find(isBurner)?.cpu.value > 1.5);
  writeFileSync(stopFile, '');
  await burner.wait();
  const record = await waitFor('its exit to be stored', async () =>
    (await server.api('processes', { process: 'burner' })).find(({ exit }) => exit));
  assert.match(record.path, /\\burner\.exe$/);
  assert.match(record.user, /.\\./);
  assert.ok(record.pid > 0 && record.start < record.exit && record.cpu_seconds > 1);

  // The record may be committed just before the first samples that lack the process.
  const printed = await waitFor('the data directory to show the exit', async () => {
    const result = await counterd(['top', '--data-dir', wine.path(server.dataDir)], { wine });
    assert.equal(result.code, 0, result.stderr);
    return /^burner +[\d.]+ s +- +[\d.]+% +exited/m.test(result.stdout) && result;
  });
  assert.match(printed.stdout, new RegExp(`^burner +${record.pid} .*burner\\.exe`, 'm'));

  const end = Math.ceil(record.exit) + 1;
  await waitFor('later samples', async () => (await server.api('status/store')).last_time > end + 1);
  const stretch = ['--at', `${end - 60}`, '--for', '2m', '--json'];
  const live = await top('--url', server.url, ...stretch);
  assert.equal(live.groups[0].process, 'burner');
  assert.ok(live.groups[0].exited && live.groups[0].memory.value > 60e6, JSON.stringify(live.groups[0]));

  const plain = await viewBundle(server, {});
  assert.deepEqual(await top('--url', plain.url, ...stretch), live);
  assert.deepEqual(await plain.api('processes', { process: 'burner' }), [record]);
  assert.ok((await plain.api('events')).some(({ kind }) => kind === 'start'));
  assert.deepEqual((await plain.api('status/store')).opened, { kind: 'store', files: ['night.db'], warnings: [] });
  assert.doesNotMatch((await plain.stop()).stderr, /token/);
  await server.stop();
});

test('a bundle has the saved traces of its stretch only when asked', needsCorpus, async () => {
  const [file, scratch] = [tracePath('diskio.etl'), tempDir()];
  const server = await startSimulated({
    script: [['clock', file]], config: { etw: { recorder: { enabled: true } } }, env: { TMPDIR: scratch },
  });
  await waitFor('both sessions', async () => (await server.api('traces')).recordings.length === 2);
  await server.simulate(['replay', file]);
  const { files } = (await server.request('/api/v1/traces/recorder/snapshot', { method: 'POST' })).json().data;
  const saved = (await server.api('traces')).files;

  for (const parameters of [{}, { traces: true, end: files[0].time - 301 }]) {
    const viewer = await viewBundle(server, parameters);
    assert.deepEqual((await viewer.api('traces')).files, []);
    await viewer.stop();
  }
  const viewer = await viewBundle(server, { traces: true });
  assert.deepEqual((await viewer.api('traces')).files, saved);
  const path = `/api/v1/traces/${files[0].name}`;
  assert.equal((await viewer.request(path)).status, 401);
  viewer.token = await printedToken(viewer);
  assert.ok((await viewer.request(path)).bytes.equals(readFileSync(join(server.dataDir, 'traces', files[0].name))));
  assert.equal((await viewer.request('/api/v1/traces/other.etl')).status, 404);
  await viewer.stop();
  await server.stop();
  assert.deepEqual(readdirSync(scratch), []);
});

test("a viewed trace's ranking agrees with its summary", needsCorpus, async () => {
  const file = tracePath('diskio.etl');
  const viewer = await viewCounterd(file);
  assert.deepEqual((await viewer.api('status/store')).opened, { kind: 'trace', files: ['diskio.etl'], warnings: [] });
  const { measures, groups } = await top('--url', viewer.url, '--json');
  assert.equal(measures.disk.source, 'etw');
  const summary = JSON.parse((await counterd(['trace', 'summary', file, '--json'])).stdout);
  assert.ok(summary.top.disk.length > 0);
  for (const { process, service, read_bytes: read, written_bytes: written } of summary.top.disk) {
    const group = groups.find((each) => each.process === process && each.service === service);
    assert.equal(group?.disk.value ?? 0, Number(read) + Number(written), process);
  }
  await viewer.stop();
});

test('a timeline spreads each run over its steps, and its sums are the totals', needsCorpus, async () => {
  const file = tracePath('cswitch.etl');
  const viewer = await viewCounterd(file);
  const { header, top: { cpu } } = JSON.parse((await counterd(['trace', 'summary', file, '--json'])).stdout);
  const { last_time: end } = await viewer.api('status/store');
  const busiest = await viewer.value('max_over_time(sum(irate(windows_etw_cpu_seconds_total[30ms]))[10s:10ms])', end);
  assert.ok(busiest > 1 && busiest <= header.processors, `${busiest} processors`);
  for (const { process, seconds } of cpu) {
    const total = await viewer.value(`windows_etw_cpu_seconds_total{process="${process}"}`, end);
    assert.ok(Math.abs(total - seconds) < 1e-6, `${process}: ${total} and not ${seconds}`);
  }
  await viewer.stop();
});

test("a viewed trace has its groups' processes, whose I/O adds up to the group's", needsCorpus, async () => {
  const viewer = await viewCounterd(tracePath('net452-x86.etl'));
  const named = (await viewer.api('top', { limit: 0 })).groups.filter(({ process, disk }) => process !== '_unknown' && disk.value);
  assert.ok(named.length > 5);
  for (const { process, service, disk, network } of named) {
    const records = await viewer.api('processes', { process, service });
    assert.equal(records.reduce((sum, each) => sum + each.io_bytes, 0), disk.value + network.value, process);
  }
  const [system] = await viewer.api('processes', { process: 'System' });
  assert.deepEqual([system.pid, system.start, system.peak_private_bytes, system.command_line], [4, null, null, null]);
  await viewer.stop();
});

test('top takes a local time of day, and prints memory growth as the dashboard does', async () => {
  const viewer = await viewCounterd(tempFile('grew.om', `windows_process_group_private_bytes{process="a"} 0 1000
windows_process_group_private_bytes{process="a"} ${3 * 2 ** 20} 1010
# EOF
`));
  assert.match(await top('--url', viewer.url, '--for', '10s'), /^MEMORY GROWTH\nPROCESS +SERVICE +GREW +BEFORE +SHARE *\na +3\.0 MiB +0 B +100\.0%/m);
  const env = { TZ: 'JST-9' };
  const ends = [
    ['03:12', '1969-12-31T18:12:00'], ['9:16:40 AM', '1970-01-01T00:16:40'], ['12am', '1969-12-31T15:00:00'],
    ['2026-10-27 03:12:37', '2026-10-26T18:12:37'], ['2026-10-27T03:12:37Z', '2026-10-27T03:12:37'], ['-5s', '1970-01-01T00:16:45'],
  ];
  for (const [at, utc] of ends) {
    const { stdout, stderr } = await counterd(['top', '--url', viewer.url, '--at', at, '--for', '1ms', '--json'], { env });
    assert.equal(stderr, '');
    assert.equal(JSON.parse(stdout).data.end, Date.parse(`${utc}Z`) / 1000, at);
  }
  const { stdout } = await counterd(['top', '--url', viewer.url, '--at', '2026-10-27 03:12', '--for', '2m'], { env });
  assert.match(stdout, /^From 2026-10-27T03:11:00\+09:00 to 2026-10-27T03:13:00\+09:00\./);
  assert.match(stdout, /outside the stored history, 1970-01-01T09:16:40\+09:00 to 1970-01-01T09:16:50\+09:00/);
  await viewer.stop();
});

test('on a running service, a time of day is the latest one', async () => {
  const server = await startCounterd();
  for (const [at, utc] of [['03:12', '18:12:00'], ['3:12:05 PM', '06:12:05'], ['12am', '15:00:00']]) {
    const before = Date.now();
    const { stdout, stderr } = await counterd(['top', '--url', server.url, '--at', at, '--for', '1ms', '--json'], { env: { TZ: 'JST-9' } });
    assert.equal(stderr, '');
    const end = new Date(1000 * JSON.parse(stdout).data.end);
    assert.equal(end.toISOString().slice(11, 19), utc);
    assert.ok(end <= Date.now() && end > before - 86_400_000, `${at}: ${end}`);
  }
  await server.stop();
});

test('top names a burst beside steady use, and a bundle can bring the stretch before', async () => {
  const series = (process, valueAt) => Array.from({ length: 71 }, (_, at) =>
    `windows_process_group_cpu_seconds_total{process="${process}"} ${valueAt(at)} ${1000 + at}\n`).join('');
  const name = 'windows_os_hostname{hostname="a"} 1 1000\n';
  const viewer = await viewCounterd(tempFile('spike.om', `${series('steady', (at) => at)}${series('once', (at) => (at < 60 ? 0 : 2))}${name}# EOF\n`));
  const printed = await top('--url', viewer.url, '--for', '1m');
  assert.match(printed, /^Sharpest burst: once, 2\.00 s in the 1 s to 19\S+$/m);
  assert.match(printed, /^Readings cover 60 s of this stretch, but 10 s of the one before$/m);

  const stretch = { start: 1050, end: 1065 };
  const whole = await viewBundle(viewer, { ...stretch, before: true });
  assert.deepEqual(await whole.api('top', stretch), await viewer.api('top', stretch));
  assert.equal(await whole.value('windows_os_hostname', stretch.end), 1);
  assert.deepEqual((await whole.api('events', { kind: 'hand_over' })).map(({ details }) => details), [stretch]);
  const plain = await viewBundle(whole, stretch);
  assert.equal((await plain.api('status/store')).first_time, stretch.start);
  assert.deepEqual(await plain.api('events'), []);
  await Promise.all([viewer, whole, plain].map((each) => each.stop()));
});

test('only the roles that have data offer charts, and bad stretches are refused', async () => {
  const viewer = await viewCounterd(tempFile('iis.om', `# TYPE windows_iis_requests counter
windows_iis_requests_total{site="a"} 0 1000
windows_iis_requests_total{site="a"} 10 1010
windows_iis_requests_total{site="a"} 110 1020
# EOF
`));
  const line = { name: 'Requests', metric: 'windows_iis_requests_total', by: ['site'], kind: 'rate' };
  assert.deepEqual(await viewer.api('charts'), [
    { pack: 'iis', title: 'IIS', charts: [{ title: 'Requests', unit: 'per_second', lines: [line] }] },
  ]);
  assert.deepEqual(await viewer.api('charts', { start: 99000 }), []);
  assert.match(await top('--url', viewer.url, '--for', '10s'), /^10 \/s +1 \/s +windows_iis_requests_total\{site="a"\}$/m);
  assert.equal((await viewer.api('top', { duration: '4h' })).changes, null);
  for (const query of ['start=5&end=5', 'start=5&duration=1m', 'duration=0', 'changes=-1', 'end=soon']) {
    assert.equal((await viewer.request(`/api/v1/top?${query}`)).status, 400, query);
  }
  assert.equal((await counterd(['top', '--url', viewer.url, '--for', 'long'])).code, 2);
  await viewer.stop();
});
