// VTK's flying edges, with normals, on one thread.
#include "mesh/smooth.h"

#include <vtkFloatArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkSMPTools.h>

static void *create(const float *distances, int side) {
    vtkSMPTools::SetBackend("Sequential");
    vtkNew<vtkFloatArray> values;
    values->SetArray(const_cast<float *>(distances), vtkIdType{side} * side * side, 1);
    vtkNew<vtkImageData> image;
    image->SetDimensions(side, side, side);
    image->GetPointData()->SetScalars(values);
    auto *filter = vtkFlyingEdges3D::New();
    filter->SetInputData(image);
    filter->SetValue(0, 0);
    filter->ComputeNormalsOn();
    filter->ComputeScalarsOff();
    return filter;
}

static size_t mesh(void *grid) {
    auto *filter = static_cast<vtkFlyingEdges3D *>(grid);
    filter->Update();
    return static_cast<size_t>(filter->GetOutput()->GetNumberOfPolys());
}

static void destroy(void *grid) {
    static_cast<vtkFlyingEdges3D *>(grid)->Delete();
}

extern "C" const smooth_peer mesher = {create, mesh, destroy};
