import { defineOperationProperties } from '../support/operation-properties';

defineOperationProperties(1);
