import { serveHost } from '../../rig/served-host.ts';

// Runs inside a network namespace, and passes the test's calls to a host that listens only there.
const host = await serveHost({ owner: 'ada' });
process.on('message', ({ serial, token, key, input }: any) => {
  host
    .as(token ?? host.ownerKey)(key, input)
    .then(
      (output) => process.send!({ serial, output }),
      (error) => process.send!({ serial, error: error.message }),
    );
});
process.on('disconnect', () => void host.stop());
process.send!('ready');
