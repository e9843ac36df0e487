// A static host in this process, which answers range requests and counts them.

/**
 * It holds requests until the client has no more to send, and then answers them as one round trip.
 * @param {Uint8Array<ArrayBuffer>} file
 */
export function countingHost(file) {
  let counts = { requests: 0, bytes: 0, roundTrips: 0 };
  /** @type {Promise<void> | undefined} */
  let roundTrip;

  function nextRoundTrip() {
    roundTrip ??= new Promise((resolve) => setTimeout(resolve, 1)).then(() => {
      counts.roundTrips++;
      roundTrip = undefined;
    });
    return roundTrip;
  }

  return {
    url: 'https://host.invalid/index.safetensors',
    /** @param {string} _url @param {RequestInit} request */
    async fetch(_url, request) {
      const [first, last] = new Headers(request.headers).get('range')?.match(/\d+/g) ?? [];
      const body = file.subarray(Number(first), Number(last) + 1);
      counts.requests++;
      counts.bytes += body.length;
      await nextRoundTrip();
      const range = `bytes ${first}-${Number(first) + body.length - 1}/${file.length}`;
      return new Response(body, { status: 206, headers: { 'content-range': range, etag: '"1"' } });
    },
    /** Gives the counts since the last call. */
    takeCounts() {
      const taken = counts;
      counts = { requests: 0, bytes: 0, roundTrips: 0 };
      return taken;
    },
  };
}
