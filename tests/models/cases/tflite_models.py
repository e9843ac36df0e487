"""Builds small .tflite models with LiteRT's own schema classes."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

TYPES = {name.lower(): code for name, code in vars(schema.TensorType).items() if name.isupper()}
PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}


def make(class_name, **fields):
    made = getattr(schema, f"{class_name}T")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return made


def quant(scale, zero_point=None, axis=0, **fields):
    scale = np.atleast_1d(scale).astype(np.float32)
    zeros = np.broadcast_to(0 if zero_point is None else zero_point, scale.shape).astype(np.int64)
    return make(
        "QuantizationParameters", scale=scale, zeroPoint=zeros, quantizedDimension=axis, **fields
    )


def blockwise(scales, block_size, **fields):
    fields = {"zeroPoints": -1, **fields}
    details = make("BlockwiseQuantization", scales=scales, blockSize=block_size, **fields)
    kind = schema.QuantizationDetails.BlockwiseQuantization
    return make("QuantizationParameters", detailsType=kind, details=details)


def pack(values, bits):
    planes = np.unpackbits(values.astype(np.uint8).reshape(-1, 1), axis=1, bitorder="little")
    return np.packbits(planes[:, :bits], bitorder="little").tobytes()


class Graph:
    def __init__(self, model):
        self.model = model
        self.root = make("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])

    def tensor(self, dtype, shape, name=None, **fields):
        index = len(self.root.tensors)
        name = name or f"t{index}"
        self.root.tensors.append(
            make("Tensor", name=name, type=TYPES[str(dtype)], shape=list(shape), **fields)
        )
        return index

    def constant(self, values, dtype=None, **fields):
        values = np.asarray(values, None if hasattr(values, "dtype") else np.int32)
        data = pack(values, PACKED_BITS[dtype]) if dtype in PACKED_BITS else values.tobytes()
        buffer = self.model.buffer(data)
        return self.tensor(dtype or values.dtype, values.shape, buffer=buffer, **fields)

    def input(self, name, dtype, shape, **fields):
        self.root.inputs.append(self.tensor(dtype, shape, name, **fields))
        return self.root.inputs[-1]

    def output(self, *tensors):
        self.root.outputs += tensors

    def operator(self, name, inputs, outputs, options=None, **fields):
        operator = make(
            "Operator", opcodeIndex=self.model.code(name), inputs=inputs, outputs=outputs, **fields
        )
        kind = type(options).__name__[:-1]
        if hasattr(schema.BuiltinOptions, kind):
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
        elif options:
            operator.builtinOptions2 = options
            operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, kind)
        self.root.operators.append(operator)

    def apply(self, operator, inputs, dtype, shape, options=None, **fields):
        """Adds an operator, and returns its one result, which takes `fields`."""
        result = self.tensor(dtype, shape, **fields)
        self.operator(operator, inputs, [result], options)
        return result

    def gather(self, table, ids, dtype, shape, axis=0, batch_dims=0, **fields):
        options = make("GatherOptions", axis=axis, batchDims=batch_dims)
        return self.apply("GATHER", [table, ids], dtype, shape, options, **fields)

    def add_to_input(self, tensor, name="x"):
        """Makes `tensor` plus a new input an output, so that a kernel has to read it."""
        shape = self.root.tensors[tensor].shape
        addend = self.input(name, "float32", shape)
        self.output(self.apply("ADD", [addend, tensor], "float32", shape, make("AddOptions")))


class Model:
    def __init__(self):
        self.root = make("Model", version=3, operatorCodes=[], subgraphs=[], metadata=[])
        self.root.buffers, self.root.signatureDefs = [make("Buffer")], []
        self.main = self.graph()

    def graph(self):
        graph = Graph(self)
        self.root.subgraphs.append(graph.root)
        return graph

    def buffer(self, data):
        self.root.buffers.append(make("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.root.buffers) - 1

    def code(self, name):
        code = getattr(schema.BuiltinOperator, name)
        codes = [known.builtinCode for known in self.root.operatorCodes]
        if code in codes:
            return codes.index(code)
        self.root.operatorCodes.append(
            make("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
        )
        return len(codes)

    def metadata(self, name, data):
        self.root.metadata.append(make("Metadata", name=name, buffer=self.buffer(data)))

    def signature(self, key, graph, inputs):
        def maps(named):
            return [make("TensorMap", name=name, tensorIndex=index) for name, index in named]

        outputs = [(f"output_{n}", index) for n, index in enumerate(graph.root.outputs)]
        signature = make("SignatureDef", signatureKey=key, outputs=maps(outputs))
        signature.inputs = maps(inputs.items())
        signature.subgraphIndex = self.root.subgraphs.index(graph.root)
        self.root.signatureDefs.append(signature)

    def bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), b"TFL3")
        return bytes(builder.Output())
