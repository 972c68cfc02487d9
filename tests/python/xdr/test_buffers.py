from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from stellar_completeness.xdr import buffers

VALUES = [None if index % 3 == 0 else b"x" * index for index in range(20)]


@pytest.mark.parametrize(("start", "stop"), [(0, 20), (1, 3), (7, 18), (9, 9), (20, 20)])
def test_a_slice_with_nulls_survives_the_trip_through_numpy(start, stop):
    array = pa.array(VALUES)[start:stop]
    rebuilt = buffers.binary_array(*buffers.binary_parts(array), buffers.validity(array))
    assert rebuilt.to_pylist() == VALUES[start:stop]


def test_a_column_of_only_nulls_has_no_data():
    offsets, data = buffers.binary_parts(pa.array([None, None], pa.binary()))
    assert (offsets.tolist(), len(data)) == ([0, 0, 0], 0)


def test_the_offsets_of_a_sliced_list_index_its_values():
    offsets, values = buffers.list_parts(pa.array([[1], [2, 3], [], [4]])[1:])
    assert [values[start:end].to_pylist() for start, end in pairwise(offsets)] == [[2, 3], [], [4]]
    assert buffers.list_array(offsets, values).to_pylist() == [[2, 3], [], [4]]


def test_numbers_and_booleans_keep_their_type_and_nulls():
    strided = np.arange(6, dtype=np.int32)[::2]
    assert buffers.number_array(strided, strided > 0) == pa.array([None, 2, 4], pa.int32())
    assert buffers.number_array(strided > 0) == pa.array([False, True, True])
