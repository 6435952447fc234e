import { once } from 'node:events';
import { createServer } from 'node:net';

/** Starts a net or http server on a free loopback port, and returns the port. */
export async function listenOnLoopback(server, port = 0) {
  await once(server.listen(port, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

/** The server that now listens there, or null if the port is taken. */
async function take(port) {
  const server = createServer((socket) => socket.destroy());
  try {
    await listenOnLoopback(server, port);
    return server;
  } catch (error) {
    if (error.code === 'EADDRINUSE') return null;
    throw error;
  }
}

export async function isFree(port) {
  const probe = await take(port);
  if (probe) await new Promise((done) => probe.close(done));
  return probe !== null;
}

// Below the ports that the system hands out, and above those that browsers refuse.
const [firstPort, blockCount, blockSize] = [11000, 210, 100];

/** A test file owns a block by listening on its first port, so no other file takes the rest. */
async function* ownPorts() {
  for (let tried = 0; tried < blockCount; tried++) {
    const first = firstPort + ((process.pid + tried) % blockCount) * blockSize;
    if (!(await take(first))) continue;
    for (let port = first + 1; port < first + blockSize; port++) {
      if (await isFree(port)) yield port;
    }
  }
  throw new Error('no port is free');
}

const ports = ownPorts();

/** A port that stays free until its program starts, and while that restarts. */
export async function freePort() {
  return (await ports.next()).value;
}
