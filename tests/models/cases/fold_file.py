"""What else a file holds, all of which has to survive."""

import io
import struct
import zipfile

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from fold_case import Expect, case, floats, same
from tflite_models import make

TABLE_BYTES = 200 * 8 * 4
SAVED = TABLE_BYTES - 1500


def foldable(g, **fields):
    table = g.constant(floats(200, 8), **fields)
    return g.gather(table, g.constant([7, 199]), "float32", [2, 8])


def with_weights(g):
    """A gather to fold, between two constants that have to stay."""
    before, rows, after = g.constant(floats(2, 8)), foldable(g), g.constant(floats(2, 8))
    for weights in before, after:
        rows = g.apply("MUL", [rows, weights], "float32", [2, 8], make("MulOptions"))
    shape = make("ReshapeOptions", newShape=[4, 4])
    g.add_to_input(g.apply("RESHAPE", [rows], "float32", [4, 4], shape))


@case()
def branches_and_loops(model, g):
    x = g.input("x", "float32", [2, 8])
    branches = make("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    chosen = g.apply("IF", [g.input("which", "bool", [1]), x], "float32", [2, 8], branches)
    results = [g.tensor("int32", [1]), g.tensor("float32", [2, 8])]
    loop = make("WhileOptions", condSubgraphIndex=3, bodySubgraphIndex=4)
    g.operator("WHILE", [g.constant([0]), chosen], results, loop)
    g.output(results[1])
    then, otherwise, condition, body = (model.graph() for _ in range(4))
    for branch in then, otherwise:
        branch.add_to_input(foldable(branch))
    inputs = [condition.input("i", "int32", [1]), condition.constant([3])]
    condition.input("x", "float32", [2, 8])
    condition.output(condition.apply("LESS", inputs, "bool", [1]))
    inputs = [body.input("i", "int32", [1]), body.constant([1])]
    body.output(body.apply("ADD", inputs, "int32", [1], make("AddOptions")))
    body.add_to_input(foldable(body))
    return Expect(folded=3, saves=3 * SAVED)


@case("tensor", "subgraph", "metadata")
def buffer_shared_with(model, g, user):
    g.add_to_input(foldable(g))
    buffer = g.root.tensors[0].buffer
    data = bytes(model.root.buffers[buffer].data)
    if user == "metadata":
        model.root.metadata.append(make("Metadata", name="copy", buffer=buffer))
    else:
        graph = g if user == "tensor" else model.graph()
        graph.add_to_input(graph.tensor("float32", [1600], buffer=buffer), "y")
    return Expect(check=lambda folded: same(folded.buffer(buffer), data))


def append_buffers(model, custom=b""):
    """Moves every buffer, and the last operator's custom options, to after the FlatBuffer."""
    moved = [(b, bytes(b.data)) for b in model.root.buffers if b.data is not None]
    last = model.main.root.operators[-1]
    at = 4096
    for buffer, data in moved:
        buffer.data, buffer.offset, buffer.size = None, at, len(data)
        at += len(data)
    if custom:
        last.largeCustomOptionsOffset, last.largeCustomOptionsSize = at, len(custom)
    return model.bytes().ljust(4096, b"\0") + b"".join(data for _, data in moved) + custom


@case()
def buffers_after_the_flatbuffer(model, g):
    with_weights(g)
    return Expect(raw=append_buffers(model) + bytes(16), saves=SAVED)


@case()
def custom_operators(model, g):
    small, large = bytes(range(100)), bytes(range(255, 0, -1))
    middle, result = g.tensor("float32", [1]), g.tensor("float32", [1])
    g.operator("CUSTOM", [foldable(g), -1], [middle], customOptions=list(small))
    g.operator("CUSTOM", [middle], [result], debugMetadataIndex=5)
    model.root.operatorCodes[-1].customCode = "Mine"
    model.root.description = "as it was"

    def check(folded):
        first, second = folded.main.operators
        at, size = second.largeCustomOptionsOffset, second.largeCustomOptionsSize
        same([bytes(first.customOptions), folded.raw[at : at + size]], [small, large])
        same([first.inputs[1], second.debugMetadataIndex], [-1, 5])
        same(folded.root.operatorCodes[second.opcodeIndex].customCode, b"Mine")
        same(folded.root.description, b"as it was")

    return Expect(raw=append_buffers(model, large), runs=False, saves=SAVED, check=check)


class Packed:
    """Stands in for an object that is already in the builder."""

    def __init__(self, offset):
        self.offset = offset

    def Pack(self, builder):
        return self.offset


def finish(model, builder):
    builder.Finish(model.root.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@case()
def buffers_at_the_end_of_the_flatbuffer(model, g):
    with_weights(g)
    builder = flatbuffers.Builder()
    model.root.buffers = [Packed(buffer.Pack(builder)) for buffer in model.root.buffers]
    return Expect(raw=finish(model, builder), saves=SAVED)


@case()
def unknown_options_that_point_across_the_table(model, g):
    g.operator("CUSTOM", [foldable(g)], [g.tensor("float32", [1])])
    builder = flatbuffers.Builder()
    far = builder.CreateString("far away")
    model.root.buffers = [Packed(buffer.Pack(builder)) for buffer in model.root.buffers]
    for _ in range(2):
        builder.StartObject(1)
        builder.PrependUOffsetTRelativeSlot(0, far, 0)
        far = builder.EndObject()
    g.root.operators[-1].builtinOptions2Type = 200
    g.root.operators[-1].builtinOptions2 = Packed(far)

    def check(folded):
        table = schema.Model.GetRootAs(folded.raw).Subgraphs(0).Operators(0).BuiltinOptions2()
        table.Pos = table.Indirect(table.Pos + table.Offset(4))
        same(table.String(table.Pos + table.Offset(4)), b"far away")

    return Expect(raw=finish(model, builder), runs=False, check=check)


def with_newer_field(builder, tensor):
    name, shape = builder.CreateString("new"), builder.CreateNumpyVector(np.int32(tensor.shape))
    builder.StartObject(13)
    builder.PrependUOffsetTRelativeSlot(0, shape, 0)
    builder.PrependUOffsetTRelativeSlot(12, name, 0)
    return Packed(builder.EndObject())


@case("untouched", "folded")
def newer_field_in_a_tensor_that_is(model, g, fate):
    rows = foldable(g)
    g.add_to_input(rows)
    builder = flatbuffers.Builder()
    index = rows if fate == "folded" else g.root.outputs[0]
    g.root.tensors[index] = with_newer_field(builder, g.root.tensors[index])
    raw = finish(model, builder)
    if fate == "folded":
        return Expect(raw=raw, error=("UNSUPPORTED_TYPE", "cannot be kept whole.*newer"))

    def check(folded):
        table = schema.Model.GetRootAs(folded.raw).Subgraphs(0).Tensors(index)._tab
        same(table.String(table.Pos + table.Offset(4 + 2 * 12)), b"new")

    return Expect(raw=raw, check=check, saves=SAVED)


def field_position(table, slot):
    return table._tab.Pos + table._tab.Offset(4 + 2 * slot)


@case()
def found_by_fuzzing_a_field_past_its_tables_end(model, g):
    """The first operator code's version is the last word of the gathered table."""
    table = floats(200, 8)
    table.view(np.int32)[-1, -1] = 1
    g.add_to_input(g.gather(g.constant(table), g.constant([7, 9]), "float32", [2, 8]))
    builder = flatbuffers.Builder()
    model.root.buffers = [Packed(buffer.Pack(builder)) for buffer in model.root.buffers]
    model.root.operatorCodes[0].version = 2
    raw = bytearray(finish(model, builder))
    code = schema.Model.GetRootAs(raw).OperatorCodes(0)._tab.Pos
    vtable = code - struct.unpack_from("<i", raw, code)[0]
    struct.pack_into("<H", raw, vtable + 8, raw.index(table.tobytes()) + TABLE_BYTES - 4 - code)
    return Expect(
        raw=bytes(raw), check=lambda folded: same(folded.root.operatorCodes[0].version, 1)
    )


@case()
def refuses_data_that_is_an_offset_too(model, g):
    with_weights(g)
    raw = bytearray(append_buffers(model))
    root = schema.Model.GetRootAs(raw)
    struct.pack_into("<Q", raw, field_position(root.Buffers(1), 1), root.Buffers(4)._tab.Pos)
    return Expect(raw=bytes(raw), error=("BAD_FILE", "an offset in it overlaps"))


# ---- Attached files ----

FILES = {"labels.txt": b"yes\nno\n", "vocabulary.txt": b"word\n" * 100}


def with_zip(before):
    file = io.BytesIO(before)
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = b"attached"
        for name, data in FILES.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


@case("appended", "concatenated")
def zip_archive(model, g, how):
    with_weights(g)

    def check(folded):
        with zipfile.ZipFile(io.BytesIO(folded.raw)) as archive:
            same({name: archive.read(name) for name in archive.namelist()}, FILES)
            # Python forgives offsets that are all off alike, and other readers do not.
            stated = struct.unpack_from("<I", folded.raw, folded.raw.rindex(b"PK\5\6") + 16)
            same(stated[0], archive.start_dir)

    raw = with_zip(model.bytes()) if how == "appended" else model.bytes() + with_zip(b"")
    return Expect(raw=raw, saves=SAVED, check=check)


@case()
def zip_archive_that_is_a_buffer(model, g):
    with_weights(g)
    model.metadata("files", with_zip(b""))
    raw = append_buffers(model)
    return Expect(raw=raw, check=lambda folded: same(folded.metadata()["files"], with_zip(b"")))


@case()
def refuses_a_damaged_zip(model, g):
    with_weights(g)
    raw = with_zip(model.bytes()).replace(b"PK\1\2", b"????")
    return Expect(raw=raw, error=("BAD_FILE", "zip archive after the model is damaged"))


# ---- Metadata ----


def control_edges(*edges):
    return bytes([1, 1, len(edges), *(2 * end for edge in edges for end in edge)])


@case()
def control_dependencies(model, g):
    g.add_to_input(g.constant(floats(2)), "a")
    g.output(foldable(g), foldable(g))
    g.add_to_input(g.constant(floats(2)), "b")
    g.add_to_input(g.constant(floats(2)), "c")
    model.metadata("model_control_dependencies", control_edges((0, 1), (1, 2), (2, 4), (3, 4)))
    model.metadata("licence", b"kept")
    wanted = {"model_control_dependencies": control_edges((0, 2), (1, 2)), "licence": b"kept"}
    return Expect(folded=2, check=lambda folded: same(folded.metadata(), wanted))


@case()
def refuses_control_dependencies_of_a_newer_version(model, g):
    g.output(foldable(g))
    model.metadata("model_control_dependencies", bytes([2, 1, 0]))
    return Expect(error=("BAD_FILE", "cannot be kept whole: its control dependencies"))


def input_descriptions(*names):
    """A ModelMetadata with one subgraph, which names its inputs."""
    builder = flatbuffers.Builder()

    def table(slot, child):
        builder.StartObject(slot + 1)
        builder.PrependUOffsetTRelativeSlot(slot, child, 0)
        return builder.EndObject()

    def tables(children):
        builder.StartVector(4, len(children), 4)
        for child in reversed(children):
            builder.PrependUOffsetTRelative(child)
        return builder.EndVector()

    inputs = tables([table(0, builder.CreateString(name)) for name in names])
    builder.Finish(table(3, tables([table(2, inputs)])), b"M001")
    return bytes(builder.Output())


def described_inputs(data):
    def children(at, slot):
        table = flatbuffers.Table(data, at)
        field = table.Offset(4 + 2 * slot)
        return [table.Indirect(table.Vector(field) + 4 * i) for i in range(table.VectorLen(field))]

    (subgraph,) = children(struct.unpack_from("<I", data)[0], 3)
    tables = [flatbuffers.Table(data, at) for at in children(subgraph, 2)]
    return [table.String(table.Pos + table.Offset(4)) for table in tables]


@case()
def inputs_keep_their_descriptions(model, g):
    g.add_to_input(g.constant(floats(2)), "a")
    ids = g.input("ids", "int32", [2])
    g.add_to_input(g.gather(g.constant(floats(200, 8)), ids, "float32", [2, 8]), "b")
    model.metadata("TFLITE_METADATA", input_descriptions("first", "second", "third"))

    def check(folded):
        same(described_inputs(folded.metadata()["TFLITE_METADATA"]), [b"first", b"third"])

    return Expect(pins={"ids": [1, 2]}, check=check)


@case()
def memory_plan_keeps_its_count_of_tensors(model, g):
    table = g.apply("DEQUANTIZE", [g.constant(np.float16(floats(200, 8)))], "float32", [200, 8])
    g.add_to_input(g.gather(table, g.constant([1]), "float32", [1, 8]))
    count = len(g.root.tensors)
    model.metadata("OfflineMemoryAllocation", np.int32([1, 0, count, *[-1] * count]).tobytes())
    return Expect(check=lambda folded: same(len(folded.main.tensors), count))


@case()
def skips_compressed_constants(model, g):
    g.output(foldable(g))
    model.metadata("COMPRESSION_METADATA", bytes(8))
    return Expect(folded=0, skipped=("compressed",))


@case()
def refuses_a_model_compiled_for_an_npu(model, g):
    g.operator("CUSTOM", [foldable(g)], [g.tensor("float32", [1])])
    model.root.operatorCodes[-1].customCode = "DISPATCH_OP"
    return Expect(error=("UNSUPPORTED_TYPE", "compiled for an NPU"))


@case()
def npu_operator_that_is_listed_and_unused(model, g):
    g.add_to_input(foldable(g))
    unused = model.root.operatorCodes[model.code("CUSTOM")]
    unused.customCode = "DISPATCH_OP"
    return Expect(saves=SAVED, runs=False, check=lambda folded: same(folded.operators(), ["ADD"]))


def empty_buffer(model):
    model.root.buffers.append(make("Buffer"))
    return len(model.root.buffers) - 1


@case(*[(own, between) for own in ("own buffers", "no buffers") for between in (0, 1)])
def many_small_gathers_add_little(model, g, own, between):
    table, count = g.constant(floats(100, 4)), 600
    total = g.input("x", "float32", [1, 4])
    for number in range(count):
        buffer = empty_buffer(model) if own == "own buffers" else 0
        rows = g.gather(table, g.constant([number % 100]), "float32", [1, 4], buffer=buffer)
        if between:
            total = g.apply("ADD", [total, rows], "float32", [1, 4], make("AddOptions"))
        else:
            g.output(rows)
    g.output(total)
    # As docs/folding.md has it.
    each = 16 + (16 if own == "own buffers" else 52)
    return Expect(folded=count, saves=-(count * each + 1000))


@case()
def constants_stay_aligned(model, g):
    with_weights(g)

    def starts(raw):
        root = schema.Model.GetRootAs(raw)
        buffers = [root.Buffers(i) for i in range(root.BuffersLength())]
        return {i: b._tab.Vector(b._tab.Offset(4)) for i, b in enumerate(buffers) if b.DataLength()}

    before = starts(model.bytes())

    def check(folded):
        for index, at in starts(folded.raw).items():
            same((at - before[index]) % 64 if index in before else at % 16, 0)

    return Expect(check=check)
