module.exports = async () => ({ body: "Hello from a function app" });
