// node serve.js PEER[:VARIANT] PORT
const [peer, variant] = process.argv[2].split(":");
const { serve } = await import(`./${peer}.js`);
await serve(Number(process.argv[3]), variant);
