// Deflates and inflates source code at three levels.
var workload = {
  rounds: 12,
  prepare({ read }) {
    const bytes = Uint8Array.from(read("lodash/lodash.js") + read("marked/lib/marked.esm.js"), (it) => it.charCodeAt(0));
    const roundTrip = (level) => {
      const packed = pako.gzip(bytes, { level });
      const unpacked = pako.ungzip(packed);
      return `level ${level}: ${packed.length} bytes, intact: ${bytes.every((byte, at) => byte === unpacked[at])}`;
    };
    return () => [1, 6, 9].map(roundTrip);
  },
};
