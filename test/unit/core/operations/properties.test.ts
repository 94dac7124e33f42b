// A short seeded run. test/slow/operation-properties.test.ts is the long one.
import { defineOperationProperties } from '../../../support/operation-properties';

defineOperationProperties(0.1);
