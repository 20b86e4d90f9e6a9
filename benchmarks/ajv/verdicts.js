// Reads {"schemas": {name: schema}, "instances": [[name, value], ...]} and prints each instance's verdict.
const Ajv = require("ajv/dist/2020");

const { schemas, instances } = JSON.parse(require("fs").readFileSync(0, "utf8"));
// An unknown keyword is an error, so the two that only editors read are declared.
// Ajv's further rules of style go beyond the standard, and are off.
// In draft 2020-12 `format` only annotates.
const ajv = new Ajv({ strictSchema: true, strictTypes: false, strictTuples: false, validateFormats: false });
ajv.addVocabulary(["errorMessage", "patternErrorMessage"]);
const validators = new Map(Object.entries(schemas).map(([name, schema]) => [name, ajv.compile(schema)]));

console.log(JSON.stringify(instances.map(([name, value]) => validators.get(name)(value))));
